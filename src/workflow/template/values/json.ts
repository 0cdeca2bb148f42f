import { giveWay } from "../../../base/event-loop.ts";
import { TemplateError } from "../errors.ts";
import { Budget, deeper, Writer } from "../limits.ts";
import { order } from "./compare.ts";
import { asNumber, parseNumber, showNumber } from "./numbers.ts";
import { hex, substitute } from "./text.ts";
import { asList, asMapping, asText, entriesOf, type Value } from "./value.ts";

interface JsonStyle {
  sortKeys?: boolean | undefined;
  /** Escapes everything outside ASCII, and `<>&'`. */
  htmlSafe?: boolean;
  /** One level's indentation. Without it everything goes on one line. */
  indent?: string | undefined;
}

const unlimited = () => new Budget(Infinity, Infinity);

/** Python's `json.dumps` with its default separators, keeping key order and non-ASCII text. */
export function pythonJson(value: Value, options: { sortKeys?: boolean } = {}): string {
  return writeJson(value, { sortKeys: options.sortKeys }, unlimited());
}

/** What `JSON.parse` would change: a long number, a float that may be whole, or a key that looks like a number. */
const INEXACT = /(?:^|[:,[])\s*(?:-0|-?\d+(?:[\d.]{15}|\.0+(?!\d)|(?:\.\d+)?[eE]))|"\d+"\s*:/;
const LARGE = 50_000;
/** Most outputs are plain words, and an error for each would cost more than the step did. */
const MAY_BE_JSON = /^\s*(?:["[{]|[\w.+-]+\s*$)/;

/** How many values are read between two offers to give way. */
const VALUES_PER_SLICE = 10_000;

const sources = new WeakMap<object, string>();

/** The text that a large value was parsed from. It is far cheaper to send to a thread. */
export const sourceOf = (value: object) => sources.get(value);

export const isLargeJson = (text: string) => text.length > LARGE && MAY_BE_JSON.test(text);

/** Undefined for text that is not JSON. */
export function parseJson(text: string): Value | undefined {
  return MAY_BE_JSON.test(text) ? parser(text)(Infinity)?.value : undefined;
}

export async function parseJsonInSlices(text: string): Promise<Value | undefined> {
  for (const parse = parser(text); ; await giveWay()) {
    const parsed = parse(VALUES_PER_SLICE);
    if (parsed) return parsed.value;
  }
}

/** Each call reads at most so many values, and gives nothing until the text has ended. */
function parser(text: string): (most: number) => { value: Value | undefined } | undefined {
  const large = text.length > LARGE;
  // `JSON.parse` is several times faster.
  const read = large && !INEXACT.test(text) ? () => JSON.parse(text) as Value : reader(text, unlimited());
  return (most) => {
    try {
      const value = read(most);
      if (large && typeof value === "object" && value !== null) sources.set(value, text);
      return value === undefined ? undefined : { value };
    } catch (error) {
      if (error instanceof TemplateError || error instanceof SyntaxError) return { value: undefined };
      throw error;
    }
  };
}

const MAY_NEED_ESCAPES = /[^ -~]|["\\<>&']/;
const UNSAFE_IN_HTML = /[<>&'\x7f-\uffff]/g;
const escaped = (unit: string) => `\\u${hex(unit.charCodeAt(0), 4)}`;

export function writeJson(value: Value, style: JsonStyle, budget: Budget): string {
  const writer = new Writer(budget);

  function writeText(text: string): void {
    budget.reserve(text.length);
    const plain = !MAY_NEED_ESCAPES.test(text);
    const quoted = plain ? `"${text}"` : JSON.stringify(text);
    const unsafe = !plain && style.htmlSafe && quoted.search(UNSAFE_IN_HTML) >= 0;
    writer.add(unsafe ? substitute(quoted, UNSAFE_IN_HTML, budget, escaped) : quoted);
  }

  function breakLine(depth: number): void {
    if (style.indent === undefined) return;
    budget.fit(style.indent.length * depth);
    writer.add(`\n${style.indent.repeat(depth)}`);
  }

  function writeAll<T>(brackets: "[]" | "{}", items: readonly T[], depth: number, writeOne: (item: T) => void): void {
    writer.add(brackets.charAt(0));
    let index = 0;
    for (const item of items) {
      if (index++ > 0) writer.add(style.indent === undefined ? ", " : ",");
      breakLine(depth + 1);
      writeOne(item);
    }
    if (items.length > 0) breakLine(depth);
    writer.add(brackets.charAt(1));
  }

  function write(item: Value, depth: number): void {
    budget.steps(2);
    const text = asText(item);
    const list = asList(item);
    const mapping = asMapping(item);
    if (text !== undefined) writeText(text);
    else if (Number.isSafeInteger(item)) writer.add(String(item));
    else if (list) writeAll("[]", list, depth, (child) => write(child, deeper(depth)));
    else if (mapping) {
      const entries = entriesOf(mapping, budget);
      if (style.sortKeys) entries.sort(([a], [b]) => order(a, b, budget));
      writeAll("{}", entries, depth, ([key, child]) => {
        writeText(key);
        writer.add(": ");
        write(child, deeper(depth));
      });
    } else {
      const number = typeof item === "boolean" ? undefined : asNumber(item);
      const finite = typeof number === "bigint" || (number !== undefined && Number.isFinite(number));
      writer.add(finite ? showNumber(number) : String(item));
    }
  }

  write(value, 0);
  return writer.text;
}

/** With no escape and no control character. */
const PLAIN_TEXT = /"[ !#-[\]-\uffff]*"/y;
const WORD = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;

export const readJson = (text: string, budget: Budget): Value => reader(text, budget)(Infinity) ?? null;

type Open = Value[] | Map<string, Value>;

const closerOf = (open: Open | undefined) => open && (Array.isArray(open) ? "]" : "}");

/**
 * `JSON.parse` alone would round long integers, turn 2.0 into 2 and move keys that look like numbers to the front. Each
 * call of the result reads at most so many values, and gives nothing until the text has ended.
 */
function reader(text: string, budget: Budget): (most: number) => Value | undefined {
  budget.characters(text.length * 2);
  let [offset, cursor] = [0, 0];

  function invalid(): TemplateError {
    return new TemplateError(`the text is not valid JSON near character ${offset + 1}`);
  }

  /** The first character of the next token, or nothing at the end. */
  function next(): string {
    offset = cursor;
    let first = text.charAt(cursor++);
    while (first === " " || first === "\n" || first === "\t" || first === "\r") first = text.charAt(cursor++);
    return first;
  }

  /** The token that `next` has begun, if it is of this form. */
  function whole(form: RegExp): string | undefined {
    const start = cursor - 1;
    form.lastIndex = start;
    if (!form.test(text)) return undefined;
    cursor = form.lastIndex;
    return text.slice(start, cursor);
  }

  function readText(): string {
    const plain = whole(PLAIN_TEXT);
    if (plain !== undefined) return plain.slice(1, -1);
    const start = cursor - 1;
    while (cursor < text.length && text[cursor] !== '"') cursor += text[cursor] === "\\" ? 2 : 1;
    try {
      return JSON.parse(text.slice(start, ++cursor));
    } catch {
      throw invalid();
    }
  }

  function readWord(): Value {
    const word = whole(WORD);
    if (word === undefined) throw invalid();
    if (word === "true" || word === "false") return word === "true";
    if (word === "null") return null;
    return /^\d{1,15}$/.test(word) ? Number(word) : parseNumber(word);
  }

  function skip(expected: string): void {
    if (token !== expected) throw invalid();
    token = next();
  }

  function readKey(): string {
    if (token !== '"') throw invalid();
    const key = readText();
    token = next();
    skip(":");
    return key;
  }

  /** The lists and mappings that have begun and not ended, outermost first. */
  const open: Open[] = [];
  const root: Value[] = [];
  let token = next();

  return (most) => {
    for (let count = 0; count < most; count++) {
      const parent = open.at(-1) ?? root;
      const key = Array.isArray(parent) ? "" : readKey();
      deeper(open.length - 1);
      budget.steps();
      const begun: Open | undefined = token === "[" ? [] : token === "{" ? new Map() : undefined;
      const value = begun ?? (token === '"' ? readText() : readWord());
      if (Array.isArray(parent)) parent.push(value);
      else parent.set(key, value);
      token = next();
      if (begun) open.push(begun);
      if (begun && token !== closerOf(begun)) continue;
      for (; token === closerOf(open.at(-1)); token = next()) open.pop();
      skip(open.length > 0 ? "," : "");
      if (open.length === 0) return root[0];
    }
    return undefined;
  };
}
