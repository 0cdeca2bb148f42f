/** Templates to text, within the limits. */

import { giveWay } from "../../base/event-loop.ts";
import { type Json, stringsIn } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { attempt, evaluate, Missing } from "./evaluate.ts";
import { Budget, deeper, tooLarge } from "./limits.ts";
import { loadCondition, loadTemplate } from "./load.ts";
import { capture, captureInSlices, type Escape, hasLoop, orPlaceholder } from "./statements.ts";
import { normalise, TAG_START } from "./syntax/tokenizer.ts";
import { writeJson } from "./values/json.ts";
import { isTrue, type Scope, type Value } from "./values/value.ts";

/** The most that one UTF-16 unit takes in UTF-8. */
const BYTES_PER_UNIT = 3;

/** What `renderLoops` has made, by source. */
const renderedIn = new WeakMap<Scope, Map<string, string>>();
const loopsByValue = new WeakMap<object, string[]>();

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

/** The templates among a value's strings that hold a loop. */
export function loopsIn(value: Json & object): string[] {
  const found =
    loopsByValue.get(value) ?? stringsIn(value).filter((text) => text.includes("{%") && hasLoop(loadTemplate(text)));
  loopsByValue.set(value, found);
  return found;
}

/** Renders templates while giving way to other work. Rendering them again in the same scope then costs nothing. */
export async function renderLoops(sources: string[], scope: Scope): Promise<void> {
  const [budget, texts] = [new Budget(), new Map<string, string>()];
  for (const source of sources) {
    const work = captureInSlices(loadTemplate(source), { scope, budget });
    let step = work.next();
    for (; !step.done; step = work.next()) await giveWay();
    texts.set(source, step.value);
  }
  renderedIn.set(scope, texts);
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
  const known = escaped ? undefined : renderedIn.get(scope)?.get(source);
  return known ?? orPlaceholder(() => capture(loadTemplate(source), { scope, budget }, escaped), source);
}
