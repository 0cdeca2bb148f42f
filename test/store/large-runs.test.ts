/** A run of more than a megabyte is loaded without its results, and goes on as if it had them. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { wholeStep } from "../../src/machine/unloaded.ts";
import { install } from "../support/installation.ts";
import { emit, exec } from "../support/site.ts";

const SIZE = 600_000;
const large = (id, more = {}) => emit(id, `{{ '${id}' * ${SIZE} }}`, more);
const LARGE = [large("a"), large("b"), large("c")];
const gate = emit("gate", "Go", { depends_on: ["a", "b", "c"], approval: true });
const after = (more = {}) => ({ depends_on: ["gate"], ...more });

/** The first letter and the length of each stored output. */
async function stored({ app }, id) {
  const { steps } = await app().store.runs.steps.filled((await app().store.runs.load(id)).run);
  return steps.map(({ output }) => output && `${output[0]}${output.length}`);
}

test("a decision loads only the results that something reads", async () => {
  const installation = await install();
  const { play, approve, app } = installation;
  const waiting = await play([...LARGE, gate, emit("say", "Said", after({ when: "outputs.b | length > 5" }))]);
  const held = [];
  app().engine.watch(({ run }) => held.push(run.steps.slice(0, 3).map(({ output }) => output.length > 1)));
  expect((await approve(waiting)).final_text).toBe("Said");
  expect([held[0], held.at(-1)]).toEqual([
    [false, false, false],
    [false, true, false],
  ]);
  expect((await stored(installation, waiting.id)).slice(0, 3)).toEqual([`a${SIZE}`, `b${SIZE}`, `c${SIZE}`]);
});

test.for([
  ["arguments", [emit("say", "{{ outputs.a | length }} {{ data.c[-2:] }}", after())], {}, `${SIZE} cc`],
  ["all outputs", [emit("say", "{% for v in outputs.values() %}{{ v[0] }}{% endfor %}", after())], {}, "abcG"],
  ["the result", [], { final_text_mode: "step:b" }, "b".repeat(SIZE)],
])("they are whole for %s", async ([, steps, keys, text]) => {
  const { play, approve } = await install();
  expect((await approve(await play([...LARGE, gate, ...steps], keys))).final_text === text).toBe(true);
});

test("they are whole for a title, an approval, a form's suggestions and the summary", async () => {
  const { play, approve, answer, model } = await install({}, () => "Summary");
  const fields = [{ name: "owner", type: "string" }];
  const steps = [
    ...LARGE,
    emit("d", `{{ 'd' * ${SIZE} }}\nowner: the last line`),
    gate,
    { id: "ask", kind: "user_input", depends_on: ["gate", "a", "d"], clarify: { nl_extract: true, fields } },
    emit("say", "{{ outputs.c[:3] }}", { depends_on: ["ask"], approval: { show: "{{ outputs.b[:3] }}" } }),
  ];
  const asked = await approve(
    await play(steps, { final_text_mode: "auto", title: "{{ outputs.gate }} {{ outputs.a[:3] }}" }),
  );
  expect([asked.title, asked.open[0].sheet.suggestions]).toEqual(["Go aaa", { owner: "the last line" }]);
  const shown = await answer(asked, { owner: "me" });
  expect(shown.open[0].content).toMatchObject({ show: "bbb", args: { text: "ccc" } });
  expect((await approve(shown)).final_text).toContain("Summary");
  expect(JSON.stringify(model.requests.at(-1))).toContain("a".repeat(1000));
});

test("a loop that sleeps keeps every item's result", async () => {
  const { play, fastForward } = await install();
  const members = [
    { id: "nap", kind: "wait", for: "1s" },
    emit("make", `{{ letter * ${SIZE} }}`, { depends_on: ["nap"] }),
  ];
  const { id } = await play([
    { id: "loop", kind: "group", for_each: { letter: ["x", "y", "z"] }, steps: members },
    emit("gate", "Go", { depends_on: ["loop"] }),
    { id: "rest", kind: "wait", for: "1s", depends_on: ["gate"] },
    emit("say", "{% for each in data.loop %}{{ each[0] }}{{ each | length }}{% endfor %}", { depends_on: ["rest"] }),
  ]);
  expect((await fastForward(id)).final_text).toBe(`x${SIZE}y${SIZE}z${SIZE}`);
});

test("an undo reads its step's result, and a retry takes over the others whole", async () => {
  const installation = await install({ approvals: { require_for: "never" } });
  const { site, play, approve, retry } = installation;
  site.script("make", `head -c ${SIZE} /dev/zero | tr '\\0' m`);
  site.script("fail", "exit 1");
  const undo = { tool: "write_file", tool_args: { path: "undone", content: "{{ outputs.make | length }}" } };
  const steps = [...LARGE, exec("make", "make", { undo }), { ...gate, depends_on: ["a", "b", "c", "make"] }];
  const failed = await approve(await play([...steps, exec("fail", "fail", after())]));
  expect([failed.status, failed.step.make.status]).toEqual(["failed", "undone"]);
  expect(readFileSync(join(failed.workspace, "undone"), "utf8")).toBe(`${SIZE}`);
  expect(await stored(installation, failed.id)).toContain(`m${SIZE}`);
  const again = await retry(failed);
  expect((await stored(installation, again.id)).slice(0, 3)).toEqual([`a${SIZE}`, `b${SIZE}`, `c${SIZE}`]);
});

test("a large secret is still kept out of other steps' outputs", async () => {
  const { site, play, approve } = await install({ approvals: { require_for: "never" } });
  site.script("key", `head -c 5000 /dev/zero | tr '\\0' k | tee key`);
  const steps = [...LARGE, exec("key", "key", { secret: true }), { ...gate, depends_on: ["a", "b", "c", "key"] }];
  site.script("tell", "cat key");
  expect((await approve(await play([...steps, exec("tell", "tell", after())]))).final_text).toBe("[secret]");
});

test("a form asks the model once, however many results it has to load", async () => {
  const { play, approve, model } = await install({}, () => "{}");
  const clarify = {
    by: "{{ 'admins' if outputs.c }}",
    nl_extract: true,
    fields: [{ name: "owner", type: "string" }],
  };
  const ask = { id: "ask", kind: "user_input", depends_on: ["gate", "a", "b"], clarify };
  const asked = await approve(await play([...LARGE, gate, ask], {}, "the owner is me"));
  expect([asked.open[0].kind, model.requests.length]).toEqual(["form", 1]);
});

test("a long blank output asks for no summary", async () => {
  const { play, approve, model } = await install({}, () => "Summary");
  const steps = [emit("blank", "{{ ' ' * 5000 }}"), emit("a", "{{ 'a' * 1100000 }}")];
  const waiting = await play([...steps, emit("gate", "{{ '' }}", { depends_on: ["a", "blank"], approval: true })], {
    final_text_mode: "auto",
  });
  expect([(await approve(waiting)).final_text.length, model.requests.length]).toEqual([1_100_000, 0]);
});

test("work that reads many results is not begun again for each", async () => {
  const { play, app } = await install();
  const { id } = await play(Array.from({ length: 30 }, (_, i) => emit(`s${i}`, "{{ 'x' * 50000 }}")));
  const { runs } = app().store;
  let tries = 0;
  const lengths = await runs.steps.supplying((await runs.load(id)).run, (run) => {
    tries += 1;
    return run.steps.map((_, position) => wholeStep(run, position).output.length);
  });
  expect([lengths, tries]).toEqual([Array(30).fill(50_000), 7]);
});
