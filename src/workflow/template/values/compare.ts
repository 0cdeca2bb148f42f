/** Python's equality, ordering and `in`. */
import { TemplateError } from "../errors.ts";
import { type Budget, deeper } from "../limits.ts";
import { asNumber } from "./numbers.ts";
import { find } from "./search.ts";
import { asList, asMapping, asText, entriesOf, entry, keysOf, Tuple, typeName, type Value } from "./value.ts";

const COMPARISONS = {
  "==": equal,
  "!=": (a, b, budget) => !equal(a, b, budget),
  "<": (a, b, budget) => order(a, b, budget) < 0,
  "<=": (a, b, budget) => order(a, b, budget) <= 0,
  ">": (a, b, budget) => order(a, b, budget) > 0,
  ">=": (a, b, budget) => order(a, b, budget) >= 0,
  in: (a, b, budget) => contains(b, a, budget),
  "not in": (a, b, budget) => !contains(b, a, budget),
} satisfies Record<string, (a: Value, b: Value, budget: Budget) => boolean>;

export type Comparison = keyof typeof COMPARISONS;

export const compare = (operator: Comparison, a: Value, b: Value, budget: Budget) =>
  COMPARISONS[operator](a, b, budget);

export function equal(a: Value, b: Value, budget: Budget, depth = 0): boolean {
  budget.steps();
  const text = asText(a);
  if (text !== undefined) {
    const other = asText(b);
    if (text.length === other?.length) budget.characters(text.length);
    return text === other;
  }
  const [x, y] = [asNumber(a), asNumber(b)];
  if (x !== undefined) return y !== undefined && x <= y && x >= y;
  const lists = sameKindOfList(a, b);
  if (lists) return lists[0].length === lists[1].length && firstDifference(lists, budget, depth) < 0;
  const [left, right] = [asMapping(a), asMapping(b)];
  if (!left || !right) return a === b;
  const entries = entriesOf(left, budget);
  if (entries.length !== keysOf(right, budget).length) return false;
  return entries.every(([key, value]) => {
    const other = entry(right, key);
    return other !== undefined && equal(value, other, budget, deeper(depth));
  });
}

/** Negative if `a` comes first, positive if `b` does. */
export function order(a: Value, b: Value, budget: Budget, depth = 0): number {
  const s = asText(a);
  const t = asText(b);
  if (s !== undefined && t !== undefined) {
    let at = 0;
    while (at < s.length && s.charCodeAt(at) === t.charCodeAt(at)) at++;
    budget.characters(at + 1);
    return (s.codePointAt(at) ?? -1) - (t.codePointAt(at) ?? -1);
  }
  const x = asNumber(a);
  const y = asNumber(b);
  if (x !== undefined && y !== undefined) return Number(x > y) - Number(x < y);
  const lists = sameKindOfList(a, b);
  if (!lists) {
    const hint = (s ?? t) !== undefined && (x ?? y) !== undefined ? ": read the text as a number with | int" : "";
    throw new TemplateError(`cannot order ${typeName(a)} and ${typeName(b)}${hint}`);
  }
  const at = firstDifference(lists, budget, depth);
  if (at < 0) return lists[0].length - lists[1].length;
  return order(lists[0][at] ?? null, lists[1][at] ?? null, budget, deeper(depth));
}

function contains(container: Value, item: Value, budget: Budget): boolean {
  const list = asList(container);
  if (list) return list.some((candidate) => equal(candidate, item, budget));
  const needle = asText(item);
  const mapping = asMapping(container);
  if (mapping && needle !== undefined) {
    budget.characters(needle.length);
    return entry(mapping, needle) !== undefined;
  }
  if (mapping && !Array.isArray(item) && !asMapping(item)) return false;
  const text = asText(container);
  if (text !== undefined && needle !== undefined) return find(text, needle, budget) >= 0;
  throw new TemplateError(`cannot look for ${typeName(item)} in ${typeName(container)}`);
}

type Lists = readonly [readonly Value[], readonly Value[]];

export function sameKindOfList(a: Value, b: Value): Lists | undefined {
  const [left, right] = [asList(a), asList(b)];
  return left && right && a instanceof Tuple === b instanceof Tuple ? [left, right] : undefined;
}

/** -1 if one list is the start of the other. */
function firstDifference([left, right]: Lists, budget: Budget, depth: number): number {
  for (let at = 0; at < left.length && at < right.length; at++) {
    if (!equal(left[at] ?? null, right[at] ?? null, budget, deeper(depth))) return at;
  }
  return -1;
}
