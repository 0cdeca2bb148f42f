import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install, tool } from "../support/installation.ts";
import { JPEG } from "../support/pictures.ts";
import { emit, exec, until } from "../support/site.ts";

const LOOK = 'for f in $(find attachments -type f); do echo "$(basename "$f") $(cat "$f")"; done | sort';
const look = exec("look", "look", { depends_on: ["pause"] });
const pause = emit("pause", "Go on?", { approval: true });

/** A workflow with a workspace of its own, and confined programs that may write there. */
async function intake(steps, { programs = {}, keys = {}, settings = {}, script = undefined } = {}) {
  const installed = await install({ workspaces: { intake: "./work" }, ...settings }, script);
  const { site } = installed;
  mkdirSync(join(site.dir, "work"));
  for (const [name, text] of Object.entries({ look: LOOK, ...programs })) {
    site.write(`skills/${name}/run.sh`, text);
    const metadata = { capabilities: ["filesystem-write"], risk: "low" };
    site.skill(name, { metadata, entrypoint: { command: "sh {baseDir}/run.sh" } });
  }
  site.workflow("intake", steps, keys);
  return { ...installed, send: (files) => installed.run("intake", "", files) };
}

test("a program finds its own run's attachments, with its changes to them, and not even the names of another's", async () => {
  const programs = { sign: 'for f in attachments/*/*; do printf " signed" >> "$f"; done' };
  const steps = [exec("sign", "sign"), { ...pause, depends_on: ["sign"] }, look];
  const { send, approve } = await intake(steps, { programs });
  const [first, second] = [await send({ "ada.txt": "one" }), await send({ "bob.txt": "two" })];
  expect((await approve(first)).final_text).toBe("ada.txt one signed");
  expect((await approve(second)).final_text).toBe("bob.txt two signed");
});

test("an attachment that arrives while another run's program works stays out of its sight", async () => {
  const programs = { slow: `touch began; until test -e go; do sleep 0.05; done; ${LOOK}` };
  const { site, start, settled } = await intake([exec("slow", "slow")], { programs });
  const first = await start("intake", "", { "ada.txt": "one" });
  await until(() => existsSync(join(site.dir, "work/began")));
  const second = await start("intake", "", { "bob.txt": "two" });
  site.write("work/go", "");
  expect((await settled(first)).final_text).toBe("ada.txt one");
  expect((await settled(second)).final_text).toBe("bob.txt two");
});

test("a retry gets them back", async () => {
  const programs = { flaky: `test -e mended && ${LOOK}` };
  const { site, send, retry } = await intake([exec("flaky", "flaky")], { programs });
  const failed = await send({ "ada.txt": "one" });
  site.write("work/mended", "");
  await send({ "bob.txt": "two" });
  expect((await retry(failed)).final_text).toBe("ada.txt one");
});

test("an output_contract finds one after a wait", async () => {
  const keys = { output_contract: { artifacts: [{ name: "form", path: "{{ inputs.files[0] }}" }] } };
  const steps = [tool("read", "read_file", { path: "{{ inputs.files[0] }}" })];
  steps.push({ id: "nap", kind: "wait", for: "5s", depends_on: ["read"] });
  const { send, clock, app, look } = await intake(steps, { keys });
  const runs = [await send({ "ada.txt": "one" }), await send({ "bob.txt": "two" })];
  clock.advance(6000);
  for (const { id } of runs) await until(async () => (await look(id)).status !== "running");
  await app().engine.idle();
  expect(await Promise.all(runs.map(async ({ id }) => (await look(id)).status))).toEqual(["ok", "ok"]);
});

test("what a crash or a program left in their place does not count, and the owner's own folders stay", async () => {
  const { site, send, approve } = await intake([pause, look]);
  site.write("work/attachments/logos/logo.txt", "ours");
  const [first, second] = [await send({ "ada.txt": "one" }), await send({ "bob.txt": "two" })];
  site.write(`work/attachments/${first.id}/ada.txt`, "o");
  site.write(`work/attachments/${first.id}/forged.txt`, "x");
  site.write(`home/runs/${second.id}/attachments/${second.id}.part/half.txt`, "t");
  expect((await approve(first)).final_text).toBe("ada.txt one\nlogo.txt ours");
  expect((await approve(second)).final_text).toBe("bob.txt two\nlogo.txt ours");
});

test("attachments that were stored straight in the workspace are kept apart too", async () => {
  const { site, send, approve } = await intake([pause, look]);
  const first = await send({ "ada.txt": "one" });
  expect(readdirSync(join(site.dir, "work/attachments", first.id))).toEqual(["ada.txt"]);
  rmSync(join(site.home, "runs", first.id), { recursive: true });
  expect((await approve(await send({ "bob.txt": "two" }))).final_text).toBe("bob.txt two");
  expect((await approve(first)).final_text).toBe("ada.txt one");
});

test("they are not put through a link that leaves the workspace", async () => {
  const { site, send } = await intake([pause, look]);
  mkdirSync(join(site.dir, "outside"));
  symlinkSync("../outside", join(site.dir, "work/attachments"));
  expect((await send({ "ada.txt": "one" })).error).toContain("leads outside the workspace");
  expect(readdirSync(join(site.dir, "outside"))).toEqual([]);
});

test("another workflow's program cannot read them where the workspace is the project", async () => {
  const { site, send, play } = await intake([pause, look], { settings: { workspaces: { intake: "." } } });
  const { id } = await send({ "ada.txt": "one" });
  site.write("skills/look/run.sh", `cat "$BATON_PROJECT_DIR/attachments/${id}/ada.txt"`);
  expect((await play([exec("look", "look")])).error).toContain("Permission denied");
});

test("a model step is shown its own run's picture", async () => {
  const steps = [{ id: "see", kind: "llm_chat", with: { task: "What is this?" } }];
  const { send, model } = await intake(steps, { script: () => ({ text: "A dot." }) });
  expect(await send({ "dot.jpg": JPEG })).toMatchObject({ status: "ok", error: null });
  expect(model.requests[0].pictures).toEqual([{ type: "image/jpeg", bytes: JPEG }]);
});
