import { tried } from "../../../base/errors.ts";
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

/** Python's `json.dumps` with its default separators, keeping key order and non-ASCII text. */
export function pythonJson(value: Value, options: { sortKeys?: boolean } = {}): string {
  return writeJson(value, { sortKeys: options.sortKeys }, new Budget(Infinity, Infinity));
}

/** What `JSON.parse` would change: a long number, a float that may be whole, or a key that looks like a number. */
const INEXACT = /(?:^|[:,[])\s*(?:-0|-?\d+(?:[\d.]{15}|\.0+(?!\d)|(?:\.\d+)?[eE]))|"\d+"\s*:/;
const LARGE = 50_000;
/** Most outputs are plain words, and an error for each would cost more than the step did. */
const MAY_BE_JSON = /^\s*(?:["[{]|[\w.+-]+\s*$)/;

/** Undefined for text that is not JSON. */
export function parseJson(text: string): Value | undefined {
  if (!MAY_BE_JSON.test(text)) return undefined;
  // It is many times faster, and a large text would hold up every chat.
  if (text.length > LARGE && !INEXACT.test(text)) return tried(() => JSON.parse(text) as Value);
  try {
    return readJson(text, new Budget(Infinity, Infinity));
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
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

/** `JSON.parse` alone would round long integers, turn 2.0 into 2 and move keys that look like numbers to the front. */
export function readJson(text: string, budget: Budget): Value {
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

  function readAll(closer: string, readOne: (token: string) => void): void {
    let token = next();
    if (token === closer) return;
    for (;;) {
      readOne(token);
      token = next();
      if (token === closer) return;
      if (token !== ",") throw invalid();
      token = next();
    }
  }

  function read(token: string, depth: number): Value {
    budget.steps();
    if (token === '"') return readText();
    if (token === "[") {
      const list: Value[] = [];
      readAll("]", (first) => list.push(read(first, deeper(depth))));
      return list;
    }
    if (token === "{") {
      const mapping = new Map<string, Value>();
      readAll("}", (first) => {
        if (first !== '"') throw invalid();
        const key = readText();
        if (next() !== ":") throw invalid();
        mapping.set(key, read(next(), deeper(depth)));
      });
      return mapping;
    }
    const word = whole(WORD);
    if (word === undefined) throw invalid();
    if (word === "true" || word === "false") return word === "true";
    if (word === "null") return null;
    return /^\d{1,15}$/.test(word) ? Number(word) : parseNumber(word);
  }

  const value = read(next(), 0);
  if (next() !== "") throw invalid();
  return value;
}
