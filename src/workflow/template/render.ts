/** Statements to text. */

import type { Json } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { at } from "../../base/lists.ts";
import { TemplateError, Withheld } from "./errors.ts";
import { attempt, defined, type Evaluated, evaluate, type Frame, isMet, Missing, naming } from "./evaluate.ts";
import { Budget, deeper, tooLarge, Writer } from "./limits.ts";
import { loadCondition, loadTemplate } from "./load.ts";
import { normalise, TAG_START } from "./syntax/tokenizer.ts";
import type { Loop, Statement } from "./syntax/tree.ts";
import { writeJson } from "./values/json.ts";
import { show } from "./values/print.ts";
import { isTrue, itemsOf, type Scope, type Value } from "./values/value.ts";

/** The most that one UTF-16 unit takes in UTF-8. */
const BYTES_PER_UNIT = 3;

type Escape = (text: string) => string;
type Block = Frame & { readonly locals: Map<string, Evaluated>; readonly escaped?: Escape };

/** `escaped` is applied to what each `{{ }}` prints. */
export function render(source: string, scope: Scope, escaped?: Escape): string {
  const text = renderWithin(source, scope, new Budget(), escaped);
  if (text.length * BYTES_PER_UNIT > LIMITS.outputBytes && Buffer.byteLength(text) > LIMITS.outputBytes)
    throw tooLarge();
  return text;
}

/** Renders every string leaf. Keys and other leaves pass through, and the limits hold for the total. */
export function renderJson(value: Json, scope: Scope): Json {
  const budget = new Budget();
  let bytes = 0;
  function visit(item: Json, depth: number): Json {
    budget.steps();
    if (typeof item === "string") {
      const text = renderWithin(item, scope, budget);
      bytes += Buffer.byteLength(text);
      if (bytes > LIMITS.outputBytes) throw tooLarge();
      return text;
    }
    if (typeof item !== "object" || item === null) return item;
    if (Array.isArray(item)) return item.map((child) => visit(child, deeper(depth)));
    // fromEntries defines its keys, where assignment would treat __proto__ as the prototype.
    return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, visit(child, deeper(depth))]));
  }
  return visit(value, 0);
}

/**
 * Renders to JSON text. A string that is a single `{{ }}` keeps the type of its value, and any other becomes text. The
 * result is not parsed here, because JavaScript would round its long numbers.
 */
export function renderTyped(value: Json, scope: Scope): string {
  const budget = new Budget();
  function visit(item: Json, depth: number): Value {
    budget.steps();
    if (typeof item === "string") return typedValue(item, scope, budget);
    if (typeof item !== "object" || item === null) return item;
    if (Array.isArray(item)) return item.map((child) => visit(child, deeper(depth)));
    return new Map(Object.entries(item).map(([key, child]) => [key, visit(child, deeper(depth))]));
  }
  return writeJson(visit(value, 0), {}, budget);
}

function typedValue(source: string, scope: Scope, budget: Budget): Value {
  const [only, another] = TAG_START.test(source) ? loadTemplate(source.trim()) : [];
  if (only?.kind !== "print" || another) return renderWithin(source, scope, budget);
  return orPlaceholder(() => {
    const value = evaluate(only.value, { scope, budget });
    // A mapping is read on demand, so only writing it shows whether it holds anything that is withheld.
    if (typeof value === "object") writeJson(value, {}, budget);
    return value;
  });
}

function orPlaceholder<T>(work: () => T, placeholder?: string): T | string {
  try {
    return work();
  } catch (error) {
    if (error instanceof Withheld) return placeholder ?? error.placeholder;
    throw error;
  }
}

/** Judges a `when`. A result that is wholly undefined counts as false. */
export function holds(expression: string, scope: Scope): boolean {
  const budget = new Budget();
  const result = attempt(loadCondition(expression), { scope, budget });
  return !(result instanceof Missing) && isTrue(result, budget);
}

/** Where a withheld value decides a branch or a loop, the template itself is all that can be shown. */
function renderWithin(source: string, scope: Scope, budget: Budget, escaped?: Escape): string {
  if (!TAG_START.test(source)) return normalise(source);
  return orPlaceholder(() => capture(loadTemplate(source), { scope, budget }, escaped), source);
}

function capture(statements: Statement[], frame: Frame, escaped?: Escape): string {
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
      case "if": {
        const branch = statement.branches.find(({ condition }) => isMet(condition, block));
        run(branch?.body ?? statement.otherwise, block, writer);
        break;
      }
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

function runLoop({ names, items: source, condition, body, otherwise }: Loop, outer: Block, writer: Writer): void {
  // One block serves every item, since making one costs more than most bodies do.
  const block = inside(outer, outer.escaped);
  const enter = (item: Value) => {
    outer.budget.steps(2);
    if (block.locals.size > names.length) block.locals.clear();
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
