/** The real process, when what is around it gives way. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { expect, test } from "vitest";
import { Pacer } from "../../../src/chat/delivery/pacer.ts";
import { capabilitiesOf } from "../../../src/services/platforms.ts";
import { ManualClock } from "../../fakes/clock.ts";
import { emit, exec, freePort, isAlive, MAIN, until } from "../../support/site.ts";
import { newSite } from "../../support/team.ts";
import { scriptAt, served, TOKEN } from "../console/api.ts";

test.for(["is on a full disk", "has lost its reader"])("a gateway whose log %s goes on", async (how, context) => {
  const port = await freePort();
  const site = newSite({ server: { port, token: TOKEN } });
  site.workflow("hello", [emit("say", "Hello")]);
  const log = how.includes("full") ? openSync("/dev/full", "w") : "pipe";
  const child = spawn(process.execPath, [MAIN, "gateway", "run"], {
    cwd: site.dir,
    env: site.env,
    stdio: ["ignore", "pipe", log],
  });
  context.onTestFinished(async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
  });
  if (log === "pipe") child.stderr.destroy();
  else closeSync(log);
  await once(child.stdout, "data");
  const { launch } = scriptAt(`http://127.0.0.1:${port}`);
  for (const _ of [1, 2]) expect((await launch("hello", "ok")).final_text).toBe("Hello");
});

test("SIGHUP on `baton run` ends its program", async () => {
  const site = newSite();
  site.script("nap", "echo $$ > pid; sleep 600", { capabilities: ["filesystem-read"] });
  site.workflow("rest", [exec("nap", "nap")]);
  const running = site.spawn(["run", "rest"]);
  const pid = await until(() => site.lines("pid")[0]);
  expect([await running.kill("SIGHUP"), isAlive(pid)]).toEqual([1, false]);
});

test("a run with large outputs reads the same through the API and the command line, a step at a time", async () => {
  const site = newSite();
  const steps = ["a", "b", "c"].map((id) => emit(id, `${id}{{ inputs.user_message * 5 }}`));
  site.workflow("large", [...steps, emit("small", "Small")]);
  const request = 'é"🚀\n'.repeat(10_000).trim();
  const { launch, app } = await served(site);
  const run = await launch("large", "ok", { request });
  expect(run.steps.map(({ input, output }) => [input.text, output])).toEqual(
    [...["a", "b", "c"].map((id) => id + request.repeat(5)), "Small"].map((text) => [text, text]),
  );
  const { stdout, json } = await site.cli(["runs", "show", run.id, "--json"]);
  expect([json, stdout]).toEqual([run, `${JSON.stringify(json, null, 2)}\n`]);
  expect((await site.cli(["runs", "steps", run.id, "--json"])).json).toEqual(run.steps);
  expect(JSON.stringify((await app.store.runs.load(run.id)).run.steps).length).toBeLessThan(2000);
});

test("strangers get a fifth of a platform's allowance, and leave the rest to admitted chats", () => {
  const pacer = new Pacer(capabilitiesOf("telegram:1"), new ManualClock());
  const passing = (from, rank) =>
    Array.from({ length: 1000 }, (_, n) => `telegram:${from + n}`).filter((chat) => {
      const free = pacer.wait(chat, "posts", { rank }) === 0;
      if (free) pacer.note(chat, "posts");
      return free;
    }).length;
  const [strangers, members] = [passing(1, "stranger"), passing(5000)];
  expect(strangers).toBe(Math.ceil((strangers + members) / 5));
});
