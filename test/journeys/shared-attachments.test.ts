import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install } from "../support/installation.ts";
import { JPEG } from "../support/pictures.ts";
import { emit, exec, until } from "../support/site.ts";

const LOOK = 'for f in $(find attachments -type f); do echo "$(basename "$f") $(cat "$f")"; done | sort';
const look = exec("look", "look", { depends_on: ["pause"] });
const pause = emit("pause", "Go on?", { approval: true });

/** A workflow with a workspace of its own, and confined programs that may write there. */
async function intake(steps, { programs = {}, settings = {}, script = undefined } = {}) {
  const installed = await install({ workspaces: { intake: "./work" }, ...settings }, script);
  const { site } = installed;
  mkdirSync(join(site.dir, "work"));
  for (const [name, text] of Object.entries({ look: LOOK, ...programs })) {
    site.write(`skills/${name}/run.sh`, text);
    const metadata = { capabilities: ["filesystem-write"], risk: "low" };
    site.skill(name, { metadata, entrypoint: { command: "sh {baseDir}/run.sh" } });
  }
  site.workflow("intake", steps);
  return { ...installed, send: (files) => installed.run("intake", "", files) };
}

test("an attachment that arrives while another run's program works stays out of its sight", async () => {
  const programs = { slow: `touch began; until test -e go; do sleep 0.05; done; ${LOOK}` };
  const { site, start, settled } = await intake([exec("slow", "slow")], { programs });
  const first = await start("intake", "", { "ada.txt": "one" });
  await until(() => existsSync(join(site.dir, "work/began")));
  const second = await start("intake", "", { "bob.txt": "two" });
  site.write("work/go", "");
  expect((await settled(first)).final_text).toBe("ada.txt one");
  expect((await settled(second)).open[0].content.reason.code).toBe("exposed");
});

test("they are in the workspace from the first step on, whatever it is, and only there", async () => {
  const { site, send } = await intake([emit("say", "Filed")]);
  const { id } = await send({ "ada.txt": "one", "bob.txt": "two" });
  expect(readdirSync(join(site.dir, "work/attachments", id))).toEqual(["ada.txt", "bob.txt"]);
  expect(readdirSync(site.home, { recursive: true }).filter((path) => path.endsWith(".txt"))).toEqual([]);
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
