/** Values as Python prints them. */
import { type Budget, deeper, Writer } from "../limits.ts";
import { asNumber, showNumber } from "./numbers.ts";
import { hex, substitute } from "./text.ts";
import { asList, asMapping, asText, entriesOf, Tuple, type Value } from "./value.ts";

const NEEDS_ESCAPE = /['\\]|(?! )[\p{C}\p{Z}]/gu;
const ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Python's `str`. */
export function show(value: Value, budget: Budget): string {
  const text = asText(value);
  if (text !== undefined) return text;
  const writer = new Writer(budget);

  /** Python's `repr`. */
  function write(item: Value, depth: number): void {
    budget.steps(2);
    const list = asList(item);
    const mapping = asMapping(item);
    if (list) {
      writer.add(item instanceof Tuple ? "(" : "[");
      let index = 0;
      for (const child of list) {
        if (index++ > 0) writer.add(", ");
        write(child, deeper(depth));
      }
      writer.add(item instanceof Tuple ? (list.length === 1 ? ",)" : ")") : "]");
    } else if (mapping) {
      writer.add("{");
      for (const [index, [key, child]] of entriesOf(mapping, budget).entries()) {
        writer.add(`${index > 0 ? ", " : ""}${quote(key, budget)}: `);
        write(child, deeper(depth));
      }
      writer.add("}");
    } else writer.add(scalar(item, budget));
  }

  write(value, 0);
  return writer.text;
}

function scalar(value: Value, budget: Budget): string {
  if (value === null) return "None";
  if (Number.isSafeInteger(value)) return String(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  const number = asNumber(value);
  return number === undefined ? quote(asText(value) ?? "", budget) : showNumber(number);
}

function quote(text: string, budget: Budget): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = substitute(text, NEEDS_ESCAPE, budget, (character) => {
    if (character === "'") return mark === "'" ? "\\'" : character;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x100) return ESCAPES[character] ?? `\\x${hex(code, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return mark + body + mark;
}
