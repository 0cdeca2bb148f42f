/** Statements to text. A loop can be put down between two items, so that a long one holds up no other work. */

import { at } from "../../base/lists.ts";
import { TemplateError, Withheld } from "./errors.ts";
import { attempt, defined, type Evaluated, evaluate, type Frame, isMet, naming } from "./evaluate.ts";
import { Writer } from "./limits.ts";
import type { Loop, Statement } from "./syntax/tree.ts";
import { show } from "./values/print.ts";
import { itemsOf, type Value } from "./values/value.ts";

export type Escape = (text: string) => string;
type Block = Frame & { readonly locals: Map<string, Evaluated>; readonly escaped?: Escape };
/** Work that yields wherever it can be put down. */
type Sliced<Result> = Generator<undefined, Result, undefined>;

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

export function* captureInSlices(statements: Statement[], frame: Frame): Sliced<string> {
  const writer = new Writer(frame.budget);
  yield* runInSlices(statements, inside(frame), writer);
  return writer.text;
}

const looping = new WeakMap<Statement[], boolean>();

export function hasLoop(statements: Statement[]): boolean {
  const loops = (statement: Statement): boolean =>
    statement.kind === "if"
      ? [...statement.branches.map(({ body }) => body), statement.otherwise].some(hasLoop)
      : statement.kind === "for" || (statement.kind === "capture" && hasLoop(statement.body));
  const found = looping.get(statements) ?? statements.some(loops);
  looping.set(statements, found);
  return found;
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
        for (const _ of runLoop(statement, block, writer));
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

/** As `run`, which is several times faster and so takes all that holds no loop. */
function* runInSlices(statements: Statement[], block: Block, writer: Writer): Sliced<void> {
  for (const statement of statements) {
    if (statement.kind === "text" || statement.kind === "print" || statement.kind === "set") {
      run([statement], block, writer);
      continue;
    }
    block.budget.steps();
    if (statement.kind === "for") yield* runLoop(statement, block, writer);
    else if (statement.kind === "if") yield* runInSlices(branchOf(statement, block), block, writer);
    else assign(statement.names, yield* captureInSlices(statement.body, block), block);
  }
}

function branchOf({ branches, otherwise }: Extract<Statement, { kind: "if" }>, block: Block): Statement[] {
  return branches.find(({ condition }) => isMet(condition, block))?.body ?? otherwise;
}

function* runLoop(
  { names, items: source, condition, body, otherwise }: Loop,
  outer: Block,
  writer: Writer,
): Sliced<void> {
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
  const kept: Value[] = [];
  if (condition) {
    for (const item of all) {
      if (isMet(condition, enter(item))) kept.push(item);
      if (outer.budget.isPauseDue()) yield;
    }
  }
  const items = condition ? kept : all;
  if (items.length === 0) yield* runInSlices(otherwise, inside(outer, outer.escaped), writer);
  const loop = { items, index: 0 };
  block.loop = loop;
  const nests = hasLoop(body);
  for (const item of items) {
    if (nests) yield* runInSlices(body, enter(item), writer);
    else run(body, enter(item), writer);
    if (outer.budget.isPauseDue()) yield;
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
