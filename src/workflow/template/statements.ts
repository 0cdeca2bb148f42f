/** Statements to text. */

import { at } from "../../base/lists.ts";
import { TemplateError, Withheld } from "./errors.ts";
import { attempt, defined, type Evaluated, evaluate, type Frame, isMet, naming } from "./evaluate.ts";
import { Writer } from "./limits.ts";
import type { Loop, Statement } from "./syntax/tree.ts";
import { show } from "./values/print.ts";
import { itemsOf, type Value } from "./values/value.ts";

export type Escape = (text: string) => string;
type Block = Frame & { readonly locals: Map<string, Evaluated>; readonly escaped?: Escape };

export function orPlaceholder<T>(work: () => T, placeholder?: string): T | string {
  try {
    return work();
  } catch (error) {
    if (error instanceof Withheld) return placeholder ?? error.placeholder;
    throw error;
  }
}

export function capture(statements: Statement[], frame: Frame, escaped?: Escape): string {
  const writer = new Writer(frame.budget);
  run(statements, inside(frame, escaped), writer);
  return writer.text;
}

/** Names set in the new block end with it. */
function inside(outer: Frame, escaped?: Escape): Block {
  return { scope: outer.scope, budget: outer.budget, locals: new Map(), loop: undefined, outer, escaped };
}

function run(statements: Statement[], block: Block, writer: Writer): void {
  for (const statement of statements) {
    block.budget.steps();
    switch (statement.kind) {
      case "text":
        writer.add(statement.text);
        break;
      case "print": {
        const { value: expression } = statement;
        const { budget, escaped } = block;
        const text = orPlaceholder(() => {
          const value = evaluate(expression, block);
          return naming(expression, () => (escaped ? escaped(show(value, budget)) : show(value, budget)));
        });
        naming(expression, () => writer.add(text));
        break;
      }
      case "if":
        run(branchOf(statement, block), block, writer);
        break;
      case "for":
        runLoop(statement, block, writer);
        break;
      case "set":
        assign(statement.names, attempt(statement.value, block), block);
        break;
      case "capture":
        assign(statement.names, capture(statement.body, block), block);
        break;
    }
  }
}

function branchOf({ branches, otherwise }: Extract<Statement, { kind: "if" }>, block: Block): Statement[] {
  return branches.find(({ condition }) => isMet(condition, block))?.body ?? otherwise;
}

function runLoop({ names, items: source, condition, body, otherwise }: Loop, outer: Block, writer: Writer): void {
  // One block serves every item, since making one costs more than most bodies do.
  const block = inside(outer, outer.escaped);
  const assigned = new Set(names).size;
  const enter = (item: Value) => {
    outer.budget.steps(2);
    if (block.locals.size > assigned) block.locals.clear();
    assign(names, item, block);
    return block;
  };
  const value = evaluate(source, outer);
  const all = naming(source, () => itemsOf(value, outer.budget));
  const items = condition ? all.filter((item) => isMet(condition, enter(item))) : all;
  if (items.length === 0) run(otherwise, inside(outer, outer.escaped), writer);
  const loop = { items, index: 0 };
  block.loop = loop;
  for (const item of items) {
    run(body, enter(item), writer);
    loop.index += 1;
  }
}

function assign(names: string[], result: Evaluated, { locals, budget }: Block): void {
  if (names.length === 1) {
    locals.set(at(names, 0), result);
    return;
  }
  const parts = itemsOf(defined(result), budget);
  if (parts.length !== names.length) {
    throw new TemplateError(`${names.join(", ")} needs ${names.length} values, not ${parts.length}`);
  }
  let index = 0;
  for (const name of names) locals.set(name, parts[index++] ?? null);
}
