import { execSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { install, tool } from "../support/installation.ts";
import { emit, exec, until } from "../support/site.ts";
import { newSite, telegramTeam, withButton } from "../support/team.ts";

const WRITERS = {
  write_file: tool("write", "write_file", { path: "report.md", content: "{{ inputs.user_message }}" }),
  "a program": exec("write", "write", { with: { text: "{{ inputs.user_message }}" } }),
};

function reports(site, writer, between) {
  mkdirSync(`${site.dir}/work`);
  site.script("write", 'printf %s "$1" > work/report.md');
  site.script("check", "sleep 0.05");
  site.workflow("report", [
    WRITERS[writer],
    { ...between, depends_on: ["write"] },
    tool("send", "publish_artifact", { path: "./report.md" }, { depends_on: [between.id] }),
  ]);
}
const settings = { workspaces: { report: "./work" } };
const pause = emit("pause", "Go on?", { approval: true });
const sent = ({ files }) => files.map(({ path }) => readFileSync(path, "utf8"));

test.for(Object.keys(WRITERS))("two chats that write with %s each get their own file", async (writer) => {
  const { site, platform, ada, work, ops } = await telegramTeam(() => settings);
  reports(site, writer, exec("check", "check"));
  await site.gateway();
  const asked = [work, ops].flatMap((chat) => [1, 2, 3].map((n) => ({ chat, text: `${chat} ${n}` })));
  await Promise.all(asked.map(({ chat, text }) => platform.command({ chat, from: ada, text: `/meta report ${text}` })));
  const received = () =>
    [work, ops].flatMap((chat) =>
      platform.messages(chat).flatMap(({ file }) => (file ? { chat, text: `${file.bytes}` } : [])),
    );
  await platform.until(() => received().length === asked.length);
  expect(received()).toEqual(expect.arrayContaining(asked));
});

test("so do separate processes", async () => {
  const site = newSite(settings);
  reports(site, "a program", exec("check", "check"));
  await site.cli(["runs", "list"]);
  const names = ["one", "two", "three"];
  const runs = await Promise.all(names.map((name) => site.cli(["run", "report", name, "--json"])));
  expect(runs.flatMap(({ json }) => sent(json))).toEqual(names);
});

test.for(Object.keys(WRITERS))(
  "a run that waited fails rather than send what another wrote with %s",
  async (writer) => {
    const { site, run, approve } = await install(settings);
    reports(site, writer, pause);
    const [first, second] = [await run("report", "first"), await run("report", "second")];
    expect(await approve(first)).toMatchObject({
      files: [],
      error: `Run ${second.id} shares this workspace, and overwrote report.md after this run had written it. Start the workflow again.`,
    });
    expect(sent(await approve(second))).toEqual(["second"]);
  },
);

test("the same content, or a person's own edit, is no clash", async () => {
  const { site, run, approve } = await install(settings);
  reports(site, "a program", pause);
  const [first, second] = [await run("report", "same"), await run("report", "same")];
  expect(sent(await approve(first))).toEqual(["same"]);
  site.write("work/report.md", "corrected");
  expect(sent(await approve(second))).toEqual(["corrected"]);
});

test("an approval never shows the other run's file", async () => {
  const { site, platform, type, see, ada, work } = await telegramTeam(() => settings);
  reports(site, "write_file", emit("look", "report.md", { approval: true }));
  await site.gateway();
  await type(ada, "/meta report first");
  const gate = await see(withButton("Approve"));
  await type(ada, "/meta report second");
  await see(withButton("Approve"), { after: gate });
  await platform.click(gate, "Approve", { from: ada });
  await see("overwrote report.md");
  expect(platform.messages(work).flatMap(({ file }) => file?.bytes.toString() ?? [])).toEqual(["first", "second"]);
});

test("a run that was killed keeps its turn until its program ends, and what that wrote is still known", async () => {
  const { site, platform, type, see, ada } = await telegramTeam(() => ({
    workspaces: { report: "./work", rash: "./work" },
  }));
  reports(site, "write_file", pause);
  site.script("scribble", "echo began > work/log.txt; sleep 2; echo theirs > work/report.md");
  site.workflow("rash", [exec("go", "scribble")]);
  await site.gateway();
  await type(ada, "/meta report mine");
  const gate = await see(withButton("Approve"));
  const rash = site.spawn(["run", "rash"]);
  await until(() => site.lines("work/log.txt")[0] === "began");
  await rash.kill();
  await platform.click(gate, "Approve", { from: ada });
  await see("overwrote report.md");
});

test("a run whose folder lies inside another's never sends that one's file", async () => {
  const { site, run, approve } = await install({ workspaces: { inner: "./work/out", outer: "./work" } });
  mkdirSync(`${site.dir}/work/out`, { recursive: true });
  site.workflow("inner", [
    tool("write", "write_file", { path: "report.md", content: "mine" }),
    emit("pause", "Go on?", { approval: true, depends_on: ["write"] }),
    tool("send", "publish_artifact", { path: "report.md" }, { depends_on: ["pause"] }),
  ]);
  site.workflow("outer", [tool("go", "write_file", { path: "out/report.md", content: "theirs" })]);
  const first = await run("inner", "mine");
  await run("outer");
  expect((await approve(first)).error).toContain("overwrote out/report.md");
});

test.for([
  ["moved a branch", 'git commit -q --allow-empty -m "$1"', "failed"],
  [
    "committed on another branch",
    'test "$1" = first || git checkout -qb "$1"; git commit -q --allow-empty -m "$1"',
    "failed",
  ],
  ["committed and packed the branch", 'git commit -q --allow-empty -m "$1"; git pack-refs --all', "failed"],
  ["only packed the branch", 'test "$1" = first && git commit -q --allow-empty -m "$1" || git pack-refs --all', "ok"],
  ["installed other packages", 'mkdir -p node_modules/a; echo "$1" > node_modules/.package-lock.json', "failed"],
  ["only refreshed git's index", 'echo same > a.txt; git add a.txt; git tag "$1"; git status', "ok"],
])("a run waits while another has %s", async ([, command, status]) => {
  const { site, run, approve } = await install(settings);
  const git = "git init -q work; cd work; git config user.name A; git config user.email a@example.com";
  execSync(`${git}; git commit -q --allow-empty -m start`, { cwd: site.dir, env: site.env });
  site.script("write", `cd work; ${command}`);
  site.script("check", "true");
  site.workflow("report", [
    WRITERS["a program"],
    { ...pause, depends_on: ["write"] },
    exec("go", "check", { depends_on: ["pause"] }),
  ]);
  const [first, second] = [await run("report", "first"), await run("report", "second")];
  expect([(await approve(first)).status, (await approve(second)).status]).toEqual([status, "ok"]);
});
