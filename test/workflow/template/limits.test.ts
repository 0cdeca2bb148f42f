import { expect, test } from "vitest";
import { LIMITS } from "../../../src/base/limits.ts";
import { checkTemplate, pythonJson, render, renderJson } from "../../../src/workflow/template/index.ts";
import { cached } from "../../../src/workflow/template/load.ts";

const big = "a".repeat(LIMITS.outputBytes);
const scope = { big, list: Array(3000).fill(0) };

test("the size limit is exact, and counts bytes", () => {
  expect(render("{{ big }}", scope)).toHaveLength(LIMITS.outputBytes);
  expect(() => render("{{ big }}.", scope)).toThrow("over 4 MB");
  expect(() => render("{{ big[1:] }}é", scope)).toThrow("over 4 MB");
});

test("renderJson holds the total to the limit", () => {
  expect(() => renderJson({ a: "{{ big }}", b: ["."] }, scope)).toThrow("over 4 MB");
});

test.for([
  "'a' * 10 ** 12",
  "big ~ big",
  "big + big",
  "list | join(big)",
  "'aaa' | replace('a', big)",
  "[big, big] | lower",
  "('<' * 2000000) | xml_escape",
  "[[1]] | tojson(10 ** 10)",
  "'1'.zfill(10 ** 10)",
])("%s is refused although it is never printed", (expression) => {
  expect(() => render(`{% set unused = ${expression} %}`, scope)).toThrow("over 4 MB");
});

test.for([
  ["nested loops", "{% for a in list %}{% for b in list %}{% endfor %}{% endfor %}"],
  ["repeated passes", "{% for a in list %}{% set n = big | upper %}{% endfor %}"],
  ["a repeated list", "{{ [1] * 10 ** 10 }}"],
  ["a list that doubles", `{% set a = [1] %}${"{% set a = [a, a] %}".repeat(60)}{{ a == a }}`],
])("the work of %s is bounded", ([, source]) => {
  expect(() => render(source, scope)).toThrow("too much work");
});

test("reading the ends of a large value costs only what is read", () => {
  const source = "{% for a in list %}{{ big | truncate(1) }}{{ big[-1] }}{{ big.strip()[:1] }}{% endfor %}";
  expect(render(source, scope)).toHaveLength(9000);
});

test("a long run of letters does not exhaust the regular expression stack", () => {
  expect(render("{{ text.title() | length }}", { text: "я".repeat(4_000_000) })).toBe("4000000");
});

test.for(["9 ** 9 ** 9 ** 9", "2 ** (10 ** 12)", "1e308 * 10", "('1' * 400) | int"])("%s is out of range", (sum) => {
  expect(() => render(`{{ ${sum} }}`, {})).toThrow("out of range");
});

test.for(["(", "[", "{", "-", "not ", "a[", "a | default(", "1 if 1 else ", "a.", "a | "])(
  "a deep run of %j is refused",
  (part) => {
    expect(() => checkTemplate(`{{ ${part.repeat(20_000).replaceAll("| a", "| int")} int }}`)).toThrow("too deeply");
  },
);

test("blocks nest up to the limit", () => {
  const nested = (depth) => `${"{% if 1 %}".repeat(depth)}x${"{% endif %}".repeat(depth)}`;
  expect(render(nested(100), {})).toBe("x");
  expect(() => render(nested(101), {})).toThrow("too deeply");
  expect(() => render(nested(20_000), {})).toThrow("too deeply");
});

test("a long chain of one operator is not deep", () => {
  expect(render(`{{ 0${" + 1".repeat(5000)}${" or 1".repeat(5000)} }}`, {})).toBe("5000");
});

test("deep values are refused wherever they are walked", () => {
  const text = "[".repeat(20_000) + "]".repeat(20_000);
  const deep = JSON.parse(text);
  for (const use of ["deep", "deep | tojson", "deep == deep", "deep < deep", "text | fromjson"]) {
    expect(() => render(`{{ ${use} }}`, { deep, text })).toThrow("too deeply");
  }
  expect(() => renderJson(deep, {})).toThrow("too deeply");
  expect(() => pythonJson(deep)).toThrow("too deeply");
});

test("the cache keeps recent trees and drops the oldest", () => {
  const load = cached((source) => ({ source }), 500);
  const [a, b] = [load("a"), load("b")];
  expect(load("a")).toBe(a);
  load("c");
  expect(load("b")).toBe(b);
  expect(load("a")).not.toBe(a);
});
