/** Templates to text, within the limits. */

import type { Json, JsonObject } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { TemplateError } from "./errors.ts";
import { attempt, evaluate, Missing } from "./evaluate.ts";
import { Budget, deeper, tooLarge } from "./limits.ts";
import { loadCondition, loadTemplate } from "./load.ts";
import { renderOnce } from "./replay.ts";
import { capture, type Escape, orPlaceholder } from "./statements.ts";
import { normalise, TAG_START } from "./syntax/tokenizer.ts";
import { pythonJson, writeJson } from "./values/json.ts";
import { asList, isTrue, type Mapping, type Scope, type Value } from "./values/value.ts";

/** The most that one UTF-16 unit takes in UTF-8. */
const BYTES_PER_UNIT = 3;

export const render = (source: string, scope: Scope) => carryOut({ kind: "text", source }, scope) as string;

/** What each `{{ }}` prints is one segment of a URL's path, whatever it holds. */
export const renderPath = (source: string, scope: Scope) => carryOut({ kind: "path", source }, scope) as string;

/** Renders every string leaf. Keys and other leaves pass through, and the limits hold for the total. */
export const renderJson = (source: Json, scope: Scope): Json => carryOut({ kind: "json", source }, scope);

/**
 * Renders to JSON text. A string that is a single `{{ }}` keeps the type of its value, and any other becomes text. The
 * result is not parsed here, because JavaScript would round its long numbers.
 */
export const renderTyped = (source: Json, scope: Scope) => carryOut({ kind: "typed", source }, scope) as string;

/** As `renderTyped`, but a list comes as the JSON text of each item. */
export const renderItems = (source: Json, scope: Scope) =>
  carryOut({ kind: "items", source }, scope) as string[] | string;

/** Judges a `when`. A result that is wholly undefined counts as false. */
export const holds = (source: string, scope: Scope) => carryOut({ kind: "condition", source }, scope) as boolean;

/** One of the above as data, which can be sent to a thread. */
export type Task =
  { kind: "text" | "path" | "condition"; source: string } | { kind: "json" | "typed" | "items"; source: Json };

const carryOut = (task: Task, scope: Scope) => renderOnce(task, scope, renderTask);

export function renderTask(task: Task, scope: Mapping, budget = new Budget()): Json {
  switch (task.kind) {
    case "text":
    case "path": {
      const text = renderWithin(task.source, scope, budget, task.kind === "path" ? asSegment : undefined);
      if (text.length * BYTES_PER_UNIT > LIMITS.outputBytes && Buffer.byteLength(text) > LIMITS.outputBytes)
        throw tooLarge();
      return text;
    }
    case "json":
      return withTexts(task.source, scope, budget);
    case "typed":
    case "items": {
      const value = withTypes(task.source, scope, budget);
      const text = writeJson(value, {}, budget);
      return (task.kind === "items" && asList(value)?.map((item) => pythonJson(item))) || text;
    }
    case "condition": {
      const result = attempt(loadCondition(task.source), { scope, budget });
      return !(result instanceof Missing) && isTrue(result, budget);
    }
  }
}

/** An empty value would turn the address of one thing into that of them all. */
function asSegment(value: string): string {
  if (/^\.{0,2}$/.test(value)) throw new TemplateError(`a value in a path cannot be ${value ? `"${value}"` : "empty"}`);
  return encodeURIComponent(value.toWellFormed());
}

function withTexts(value: Json, scope: Mapping, budget: Budget): Json {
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
    // The copy has every key as its own, so assigning to __proto__ does not set its prototype.
    const copy: Record<string, Json> = { ...(item as JsonObject) };
    for (const key in copy) copy[key] = visit(copy[key] ?? null, deeper(depth));
    return copy;
  }
  return visit(value, 0);
}

function withTypes(value: Json, scope: Mapping, budget: Budget): Value {
  function visit(item: Json, depth: number): Value {
    budget.steps();
    if (typeof item === "string") return typedValue(item, scope, budget);
    if (typeof item !== "object" || item === null) return item;
    if (Array.isArray(item)) return item.map((child) => visit(child, deeper(depth)));
    return new Map(Object.entries(item).map(([key, child]) => [key, visit(child, deeper(depth))]));
  }
  return visit(value, 0);
}

function typedValue(source: string, scope: Mapping, budget: Budget): Value {
  const [only, another] = TAG_START.test(source) ? loadTemplate(source.trim()) : [];
  if (only?.kind !== "print" || another) return renderWithin(source, scope, budget);
  return orPlaceholder(() => {
    const value = evaluate(only.value, { scope, budget });
    // A mapping is read on demand, so only writing it shows whether it holds anything that is withheld.
    if (typeof value === "object") writeJson(value, {}, budget);
    return value;
  });
}

/** Where a withheld value decides a branch or a loop, the template itself is all that can be shown. */
function renderWithin(source: string, scope: Mapping, budget: Budget, escaped?: Escape): string {
  if (!TAG_START.test(source)) return normalise(source);
  return orPlaceholder(() => capture(loadTemplate(source), { scope, budget }, escaped), source);
}
