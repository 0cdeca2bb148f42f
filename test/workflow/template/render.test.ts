import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  checkCondition,
  checkTemplate,
  holds,
  LazyMapping,
  pythonJson,
  render,
  renderJson,
  TemplateError,
  UndefinedError,
} from "../../../src/workflow/template/index.ts";

const seeded = { seed: 7, numRuns: 300 };

describe("values", () => {
  test.for([
    ["{{ 0.00001 }} {{ 1e16 }} {{ 1_000 }} {{ 0x1f }} {{ -7.5 // 2 }} {{ 2 ** -1 }}", "1e-05 1e+16 1000 31 -4.0 0.5"],
    ["{{ 'id 1234567890123456789' | int + 1 }} {{ '第３章' | int }}", "1234567890123456790 3"],
    ["{{ 'a🦐bc'[1] }}{{ 'a🦐bc'[-3:-1] }}{{ 'a🦐bc'[::-2] }} {{ 'a🦐b'.find('b') }}", "🦐🦐bc🦐 2"],
    ["{{ '🦐' > '\\uff5e' }} {{ [1, 'a'] < [1, 'b'] }} {{ (1,) == [1] }} {{ 2.0 == 2 }}", "True True False True"],
    ["{{ ' a b  c '.rsplit(none, 1) }} {{ 'a=b=c'.rpartition('=') }}", "[' a b', 'c'] ('a=b', '=', 'c')"],
    ["{{ 'ab cD'.title() }} {{ '-7'.zfill(4) }} {{ 'v1'.removeprefix('v') }}", "Ab Cd -007 1"],
    ["{{ ' a ' | trim | upper }} {{ 'aaa' | replace('a', '$&', 2) }} {{ 'a🦐' | replace('', '.') }}", "A $&$&a .a.🦐."],
    ["{{ ['\\x00\\u200b'] }} {{ \"<'>\" | tojson }}", `['\\x00\\u200b'] "\\u003c\\u0027\\u003e"`],
    ["{{ 6 is divisibleby 3 }} {{ nope is string }} {{ 1 is not in [2] }}", "True False True"],
    ["{{ {'none': 1}.none }} {{ {}.get('a', nope) | default('d') }} {{ '==' }}", "1 d =="],
    ["{% set a, b = 'x=y'.split('=') %}{{ b }}{{ a }}", "yx"],
    ["{% for x in 'abc' if x != 'a' %}{{ loop.index }}{{ loop.previtem | default }}{% endfor %}", "12b"],
    ["a {%- raw -%} {{ x }}{% raw %} {%- endraw %} b", "a{{ x }}{% raw %} b"],
  ])("%s", ([source, expected]) => {
    expect(render(source, {})).toBe(expected);
  });

  test("a long needle is found wherever a short search finds it", () => {
    const runs = fc.array(fc.constantFrom("a".repeat(33), "b", "a"), { minLength: 3 }).map((parts) => parts.join(""));
    const property = fc.property(runs, runs, runs, (before, needle, after) => {
      const text = before + after + needle;
      const found = render("{{ text.find(needle) }} {{ text.rfind(needle) }}", { text, needle });
      expect(found).toBe(`${text.indexOf(needle)} ${text.lastIndexOf(needle)}`);
    });
    fc.assert(property, seeded);
  });

  test("a value is never rendered again", () => {
    expect(render("{{ text }}", { text: "{{ 1 + 1 }}" })).toBe("{{ 1 + 1 }}");
  });
});

describe("JavaScript stays out of reach", () => {
  test.for(["constructor", "__proto__", "toString", "source"])("%s is an ordinary key", (key) => {
    const lazy = new LazyMapping(Object.assign(Object.create(null), { get: () => undefined, keys: () => [] }));
    for (const target of ["plain", "lazy", "''", "[]", "(1,)", "{}", "2.0", "(1 | tojson)"]) {
      expect(() => render(`{{ ${target}.${key} }}`, { plain: {}, lazy })).toThrow(UndefinedError);
    }
    expect(() => render(`{{ ${key} }}`, {})).toThrow(UndefinedError);
    const own = JSON.parse(`{"${key}": "mine"}`);
    expect(render(`{{ own.${key} }} {{ {'${key}': 1} }}`, { own })).toBe(`mine {'${key}': 1}`);
    expect(Object.entries(renderJson(own, {}))).toEqual([[key, "mine"]]);
    for (const use of [`1 | ${key}`, `1 is ${key}`, `''.${key}()`]) {
      expect(() => checkCondition(use)).toThrow(/there is no/);
    }
  });
});

describe("refusals on load", () => {
  test.for([
    ["{{ a | truncat }}", 'Did you mean "truncate"?'],
    ["{{ a | truncate('9') }}", '"length" must be a whole number'],
    ["{{ a | truncate(size=9) }}", "Write truncate([length])"],
    ["{{ a | replace('x') }}", '"new" is missing'],
    ["{{ a | short_drama_anything }}", "belongs to one OpenSquilla workflow"],
    ["{{ a | fromjson.b }}", "(value | fromjson).b"],
    ["{{ a.append(1) }}", "would change a value"],
    ["{{ a === 1 }}", "write =="],
    ["{{ a = 1 }}", "compare with =="],
    ["{{ r/a+/ }}", "no regular expressions"],
    ["{{ range(2) }}", "there are no functions"],
    ["{{ [1) }}", "expected ], found )"],
    ["{{ {1: 2} }}", "keys must be text"],
    ["{{ 'a }}", "no closing '"],
    ["{% set a.b = 1 %}", "only a plain name"],
    ["{% raw %}", "no {% endraw %}"],
    ["{% for a in b %}", "no {% endfor %}"],
    ["{% if a %}{% endfor %}", "expected {% endif %}"],
    ["a\nb\n{% macro m() %}{% endmacro %}", "line 3: {% macro %} is not supported"],
  ])("%s", ([source, message]) => {
    expect(() => checkTemplate(source)).toThrow(message);
  });

  test("any source either renders or fails with a TemplateError", () => {
    const words = "a 1 'x' ( ) [ ] { } , : . | - * ** ~ = == not in is if else int get }} %} {{ {% for set endif \\";
    const opener = fc.constantFrom("{{", "{% if", "{% for", "{% set", "{%");
    const soup = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 7 });
    const property = fc.property(opener, soup, (start, parts) => {
      const body = parts.join(" ");
      const source = `${start} ${body} ${start === "{{" ? "}}" : "%}"}`;
      for (const attempt of [() => render(source, { a: [1] }), () => holds(body, { a: [1] })]) {
        try {
          expect(attempt()).toBeDefined();
        } catch (error) {
          expect(error).toBeInstanceOf(TemplateError);
        }
      }
    });
    fc.assert(property, { ...seeded, numRuns: 4000 });
  });
});

describe("failures at render name the path", () => {
  test.for([
    ["{{ outputs.ghost }}", "outputs.ghost is not defined"],
    ["{{ outputs.ghost.deep | default }}", "outputs.ghost is not defined"],
    ["{{ outputs[key] }}", "outputs['first-pass'] is not defined"],
    ["{% set x = outputs.ghost %}{{ x }}", "outputs.ghost is not defined"],
    ["{{ outputs.a.total }}", "read it with | fromjson"],
    ["{{ outputs.a > 1 }}", "outputs.a > 1: cannot order text and a number"],
    ["{{ outputs.a | fromjson }}", "outputs.a | fromjson: the text is not valid JSON"],
  ])("%s", ([source, message]) => {
    expect(() => render(source, { outputs: { a: "x" }, key: "first-pass" })).toThrow(message);
  });
});

test("a lazy mapping is asked only for what is read", () => {
  const asked = [];
  const get = (key) => (asked.push(key) && key === "a" ? "1" : undefined);
  const outputs = new LazyMapping({ get, keys: () => (asked.push("*") ? ["a"] : []) });
  expect(render("{{ outputs.a }} {{ outputs.get('b') }} {{ 'c' in outputs }}", { outputs })).toBe("1 None False");
  expect(asked).toEqual(["a", "b", "c"]);
  expect(render("{{ outputs }} {{ outputs | tojson }}", { outputs })).toBe(`{'a': '1'} {"a": "1"}`);
});

describe("JSON", () => {
  test("renderJson renders string leaves only", () => {
    expect(renderJson({ "{{ k }}": ["{{ n }}", 2, null] }, { n: 1 })).toEqual({ "{{ k }}": ["1", 2, null] });
  });

  test("pythonJson keeps order and non-ASCII text", () => {
    const value = { z: ["茶<", 1.5e-7, null], a: { y: true, b: 2 } };
    expect(pythonJson(value)).toBe('{"z": ["茶<", 1.5e-07, null], "a": {"y": true, "b": 2}}');
    expect(pythonJson(value, { sortKeys: true })).toBe('{"a": {"b": 2, "y": true}, "z": ["茶<", 1.5e-07, null]}');
  });

  test("fromjson keeps long integers, whole floats and key order", () => {
    const text = '{"2": 1234567890123456789, "1": 2.0}';
    expect(render("{{ text | fromjson }}", { text })).toBe("{'2': 1234567890123456789, '1': 2.0}");
  });

  test.for(["", "[1,]", "{1: 2}", '"a', '"\\x"', "01", "[1] 2", '{"a" 1}'])("fromjson refuses %j", (text) => {
    expect(() => render("{{ text | fromjson }}", { text })).toThrow("not valid JSON");
  });

  test("what is read and written again is the same value", () => {
    const small = fc.jsonValue().filter((value) => !/e\+\d{3}/.test(JSON.stringify(value)));
    const property = fc.property(small, (value) => {
      const text = JSON.stringify(value);
      expect(JSON.parse(render("{{ text | fromjson | tojson }}", { text }))).toEqual(JSON.parse(text));
      expect(JSON.parse(pythonJson(JSON.parse(text)))).toEqual(JSON.parse(text));
    });
    fc.assert(property, seeded);
  });
});

describe("analysis", () => {
  test.for([
    ["{{ inputs.get('collected', {}).get('ask', outputs['b']).city }}", ["inputs.collected.ask.city", "outputs.b"]],
    ["{{ inputs | tojson }}{{ outputs.a.strip() }}{{ outputs.a }}", ["inputs", "outputs.a"]],
    ["{{ outputs[inputs.key].x }}{{ inputs.files[0].name }}", ["outputs", "inputs.key", "inputs.files"]],
    ["{% for x in a if x.ok %}{{ x.y }}{{ loop.index }}{% endfor %}{{ x }}", ["a", "x"]],
    ["{% set a = a.b %}{{ a.c }}{% if d %}{% set e = 1 %}{% endif %}{{ e }}", ["a.b", "d"]],
    ["{% if false %}{% set outputs = {} %}{% endif %}{{ outputs.a }}", ["outputs.a"]],
  ])("%s", ([source, paths]) => {
    expect(checkTemplate(source).reads.map((path) => path.join("."))).toEqual(paths);
  });

  test("each print has its outermost filters, in order", () => {
    expect(checkTemplate("{{ (a.b | xml_escape) | truncate(n) }}{{ a | lower ~ 'x' }}").prints).toEqual([
      { reads: [["a", "b"], ["n"]], filters: ["xml_escape", "truncate"] },
      { reads: [["a"]], filters: [] },
    ]);
  });

  test("a condition reads and does not print", () => {
    expect(checkCondition("'x' in outputs.get('a', '')")).toEqual({ reads: [["outputs", "a"]], prints: [] });
  });
});

test("what a loop's body sets does not reach the next item, even when the loop repeats a name", () => {
  const source = "{% set x = 0 %}{% for k, _, _ in [[1, 2, 3], [3, 4, 5]] %}{% set x = x + k %}{{ x }} {% endfor %}";
  expect(render(source, {})).toBe("1 3 ");
});
