import fc from "fast-check";
import { expect, test } from "vitest";
import { NotLoaded } from "../../src/machine/unloaded.ts";
import { rendering } from "../../src/services/threads/templates.ts";
import { UndefinedError, Withheld } from "../../src/workflow/template/errors.ts";
import { holds, render, renderItems, renderJson, renderPath, renderTyped } from "../../src/workflow/template/render.ts";
import { replaying } from "../../src/workflow/template/replay.ts";
import { parseJson, parseJsonInSlices, pythonJson } from "../../src/workflow/template/values/json.ts";
import { LazyMapping } from "../../src/workflow/template/values/value.ts";
import { install, tool } from "../support/installation.ts";
import { emit, exec } from "../support/site.ts";

const pad = "a".repeat(3_000_000);
/** True, after more work than is done on the event loop. */
const SLOW = "(pad | upper | lower | length > 0)";
const slowly = (source) => `{% if ${SLOW} %}${source}{% endif %}`;

function lazy(values) {
  const get = (name) => {
    if (values[name] instanceof Error) throw values[name];
    return values[name];
  };
  return new LazyMapping({ keys: () => Object.keys(values), get });
}

const rows = parseJson(`{"id": 12345678901234567890, "2": 2.0, "rows": [${'{"a": 1},'.repeat(9000)} null]}`);
const scope = {
  pad,
  with: { list: [1, "two", { three: [null, true] }], ["__proto__"]: "own" },
  data: lazy({ rows, small: parseJson('{"2": 2.0, "1": [0.5, 7]}'), float: parseJson("3.0") }),
  outputs: lazy({ secret: new Withheld("[secret]"), large: new NotLoaded([7]) }),
};

const outcomeOf = async (work) => {
  try {
    return await work();
  } catch (error) {
    return [error.constructor, error.message];
  }
};

test.for([
  [
    render,
    slowly("{{ with }} {{ with.list[2].three | tojson }} {{ data.small }} {{ data.float }} {{ data | length }}"),
  ],
  [render, slowly("{{ data.rows.id }} {{ data.rows['2'] }} {{ data.rows.rows | length }} {{ data.ghost is defined }}")],
  [render, slowly("{{ outputs.secret }} and {% for key in with %}{{ key }}{% endfor %}")],
  [render, slowly("{{ data.ghost }}")],
  [render, slowly("{{ outputs.large }}")],
  [render, "{% for a in data.rows.rows %}{% for b in data.rows.rows %}{% endfor %}{% endfor %}"],
  [renderPath, slowly("/a/{{ 'b/c' }}")],
  [renderJson, { a: [slowly("{{ data.float }}"), 2] }],
  [renderTyped, { a: `{{ ${SLOW} and data.small }}` }],
  [renderItems, `{{ ${SLOW} and with.list }}`],
  [holds, `${SLOW} and data.float == 3`],
  [holds, `${SLOW} and outputs.secret`],
])("a thread gives what the event loop would: %#", async ([how, source]) => {
  const sent = [];
  await replaying(
    () => how(source, scope),
    async (task) => sent.push(task),
  );
  expect(sent).toHaveLength(1);
  expect(await outcomeOf(() => rendering(() => how(source, scope)))).toEqual(await outcomeOf(() => how(source, scope)));
});

test("code that is run again renders nothing twice, and gets the same errors", async () => {
  const reads = [];
  const counted = { pad, seen: new LazyMapping({ keys: () => [], get: (key) => void reads.push(key) }) };
  const attempt = (source) => {
    try {
      return render(source, counted);
    } catch (error) {
      if (error instanceof UndefinedError) return "undefined";
      throw error;
    }
  };
  const sources = ["{{ seen.a | default(1) }}", "{{ seen.b }}", slowly("{{ seen.c }}"), slowly("2"), "{{ pad[:3] }}"];
  expect(await rendering(() => sources.map(attempt))).toEqual(["1", "undefined", "undefined", "2", "aaa"]);
  expect(reads).toEqual(["a", "b", "c"]);
});

test("many quick renders are spread over several passes", async () => {
  let passes = 0;
  const lengths = await rendering(() => {
    passes += 1;
    return [1, 2, 3].map((n) => render(`{{ pad | length + ${n} }}`, { pad }));
  });
  expect([lengths, passes]).toEqual([["3000001", "3000002", "3000003"], 3]);
});

test("JSON that is read in slices is the same, whole or damaged", async () => {
  const filler = `[2.0${",1".repeat(30_000)},`;
  const property = fc.asyncProperty(
    fc.json(),
    fc.nat(),
    fc.constantFrom("", ",", "]", "}", '"', ":"),
    async (json, at, slip) => {
      const text = `${filler}${json.slice(0, at % json.length)}${slip}${json.slice(at % json.length)}]`;
      const value = await parseJsonInSlices(text);
      const expected = await outcomeOf(() => JSON.stringify(JSON.parse(text)));
      if (typeof expected !== "string") expect(value).toBeUndefined();
      else if (!/\de\+?\d{3}/.test(text)) expect(JSON.stringify(JSON.parse(pythonJson(value)))).toBe(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("slow templates work wherever a workflow has one", async () => {
  const { site, play, approve } = await install({ workspaces: { flow: "./work" } });
  site.write("work/pad.json", `{"id": 12345678901234567890, "pad": "${pad}"}`);
  const heavy = (source) => source.replaceAll("pad |", "data.read.pad |");
  const id = heavy(slowly("{{ data.read.id }}"));
  site.skill("echo", { metadata: { risk: "low" }, entrypoint: { command: "cat", stdin: id } });
  const waiting = await play([
    tool("read", "read_file", { path: "pad.json" }),
    exec("echo", "echo", { depends_on: ["read"], when: heavy(SLOW), approval: { show: id } }),
    {
      id: "each",
      kind: "group",
      for_each: { item: heavy(`{{ ${SLOW} and [outputs.echo] }}`) },
      depends_on: ["echo"],
      steps: [emit("say", `${id} {{ item }}`)],
    },
  ]);
  expect(waiting.open[0].content.show).toBe("12345678901234567890");
  expect((await approve(waiting)).step["each[1].say"].output).toBe("12345678901234567890 12345678901234567890");
});

test("renders side by side each get their own values, over many questions", async () => {
  const source = slowly("{% for row in rows %}{{ row.n }},{% endfor %}");
  const scopes = ["a", "b", "c"].map((name) => ({
    pad,
    rows: Array.from({ length: 8000 }, (_, i) => ({ n: name + i })),
  }));
  const texts = await Promise.all(scopes.map((each) => rendering(() => render(source, each))));
  expect(texts).toEqual(scopes.map((each) => render(source, each)));
});
