import { TemplateError } from "../errors.ts";
import type { Budget } from "../limits.ts";

export type Value = null | boolean | number | bigint | string | WholeFloat | Markup | List | Mapping;
export type List = readonly Value[] | Tuple;
export type Mapping = { readonly [key: string]: Value } | ReadonlyMap<string, Value> | LazyMapping;
export type Scope = Readonly<Record<string, Value>>;

/** A mapping whose values are looked up on demand, so that a render does not pay for the keys it never reads. */
export class LazyMapping {
  readonly get: (key: string) => Value | undefined;
  readonly keys: () => string[];

  constructor({ get, keys }: Pick<LazyMapping, "get" | "keys">) {
    this.get = get;
    this.keys = keys;
  }
}

/** A float such as 2.0, which a JavaScript number cannot tell from the integer 2. */
export class WholeFloat {
  readonly number: number;

  constructor(number: number) {
    this.number = number;
  }
}

/** What `tojson` gives. It is text in every way but one: `+` HTML-escapes the other operand, as in Jinja. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export class Tuple {
  readonly items: readonly Value[];

  constructor(items: readonly Value[]) {
    this.items = items;
  }
}

export function asText(value: Value): string | undefined {
  if (typeof value === "string") return value;
  return value instanceof Markup ? value.text : undefined;
}

export function asList(value: Value): readonly Value[] | undefined {
  if (Array.isArray(value)) return value;
  return value instanceof Tuple ? value.items : undefined;
}

export function asMapping(value: Value): Mapping | undefined {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  if (value instanceof WholeFloat || value instanceof Markup || value instanceof Tuple) return undefined;
  return value as Mapping;
}

export function entry(mapping: Mapping, key: string): Value | undefined {
  if (mapping instanceof LazyMapping || mapping instanceof Map) return mapping.get(key);
  return Object.hasOwn(mapping, key) ? (mapping as Record<string, Value>)[key] : undefined;
}

export const namesIn = (mapping: Mapping): string[] =>
  mapping instanceof LazyMapping || mapping instanceof Map ? [...mapping.keys()] : Object.keys(mapping);

export function keysOf(mapping: Mapping, budget: Budget): string[] {
  const keys = namesIn(mapping);
  // Listing a large object's keys is several times slower than a step.
  budget.steps(keys.length * 4);
  return keys;
}

export function entriesOf(mapping: Mapping, budget: Budget): [string, Value][] {
  const entries: [string, Value][] = [];
  for (const key of keysOf(mapping, budget)) {
    const value = entry(mapping, key);
    if (value !== undefined) entries.push([key, value]);
  }
  return entries;
}

/** What a loop visits: a list's items, a text's code points or a mapping's keys. */
export function itemsOf(value: Value, budget: Budget): readonly Value[] {
  const mapping = asMapping(value);
  if (mapping) return keysOf(mapping, budget);
  const items = asList(value) ?? asText(value);
  if (items === undefined) throw new TemplateError(`${typeName(value)} has no items`);
  budget.steps(items.length);
  return typeof items === "string" ? [...items] : items;
}

export function isTrue(value: Value, budget: Budget): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (value instanceof WholeFloat) return value.number !== 0;
  const mapping = asMapping(value);
  return (mapping ? keysOf(mapping, budget) : (asList(value) ?? asText(value)))?.length !== 0;
}

/** For messages, which name a value's kind and leave its content out. */
export function typeName(value: Value): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return "a boolean";
  if (asText(value) !== undefined) return "text";
  if (asList(value)) return value instanceof Tuple ? "a tuple" : "a list";
  return asMapping(value) ? "a mapping" : "a number";
}
