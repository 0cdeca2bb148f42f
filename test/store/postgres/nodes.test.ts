import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { MINUTE } from "../../../src/base/clock.ts";
import { JumpingClock } from "../../fakes/jumping-clock.ts";
import { startModel } from "../../fakes/model.ts";
import { freePort } from "../../support/ports.ts";
import { psql } from "../../support/postgres.ts";
import { chat, emit, exec, until } from "../../support/site.ts";
import { newSite, runIdIn, telegramTeam, withButton } from "../../support/team.ts";
import { leads, ownServer, startNode, startNodes } from "./cluster.ts";

const texts = (platform, place, start) =>
  platform
    .messages(place)
    .map(({ text }) => text)
    .filter((text) => text.startsWith(start));

async function modelThat(script) {
  const model = await startModel(script);
  onTestFinished(() => model.close());
  return model;
}

test("gateways share the runs, and when the leader dies another polls and asks about its side effect", async () => {
  const { platform, site, ops, ada, admin, type, see } = await telegramTeam();
  site.script("ship", "echo $PPID >> ledger.txt; while test ! -e go -a -e baton.yaml; do sleep 0.1; done");
  site.workflow("deploy", [exec("ship", "ship"), emit("say", "Deployed", { depends_on: ["ship"] })]);
  const [leader, other] = await startNodes(site, 2);
  const startedBy = ({ child }) => site.lines("ledger.txt").filter((pid) => pid === String(child.pid)).length;
  let runs = 0;
  while (startedBy(leader) === 0 || startedBy(other) === 0) {
    await type(ada, "/meta deploy");
    runs += 1;
    await until(() => site.lines("ledger.txt").length === runs);
  }

  await leader.kill("SIGKILL");
  await until(() => leads(other));
  await until(() => platform.messages(ops).length === startedBy(leader));
  site.write("go", "");
  for (const card of platform.messages(ops)) await platform.click(card, "Mark done", { from: admin });
  await see("Deployed");
  await until(() => psql(site.env.BATON_DATABASE_URL, "SELECT count(*) FROM runs WHERE status = 'ok'") === `${runs}`);
  expect(site.lines("ledger.txt")).toHaveLength(runs);
});

test("a stalled gateway that wakes cannot overwrite the newer result", async () => {
  const first = {};
  const model = await modelThat(() =>
    model.requests.length > 1 ? "Newer" : new Promise((resolve) => Object.assign(first, { resolve })),
  );
  const { platform, site, work, ada, type, see } = await telegramTeam(() => ({ models: model.settings() }));
  site.workflow("note", [chat("write", "x")]);
  const [stalled] = await startNodes(site, 1);
  await type(ada, "/meta note");
  await until(() => first.resolve);
  const other = await startNode(site);
  stalled.child.kill("SIGSTOP");
  first.resolve("Older");
  await see("Newer");

  stalled.child.kill("SIGCONT");
  await until(() => !leads(stalled));
  await type(ada, "/meta runs");
  const id = runIdIn(await see("note · done"));
  await see("note · done · Ada");
  expect((await site.cli(["runs", "show", id, "--json"])).json.final_text).toBe("Newer");
  expect([texts(platform, work, "Older"), texts(platform, work, "Newer"), leads(other)]).toEqual([[], ["Newer"], true]);
});

test("a tick starts one run among three gateways", async () => {
  const { site, see } = await telegramTeam(({ work, ada }) => ({
    schedules: [{ skill: "digest", chat: work, owner: ada, cron: "0 9 * * *" }],
  }));
  site.workflow("digest", [emit("say", "The digest")]);
  const clock = new JumpingClock("2030-07-01T08:59:00Z");
  const gateways = await Promise.all([1, 2, 3].map(() => site.gateway({ clock })));
  clock.jump(MINUTE);
  await see("The digest");
  for (const gateway of gateways) await gateway.stop();
  await site.gateway({ clock });
  expect(psql(site.env.BATON_DATABASE_URL, "SELECT count(*) FROM runs")).toBe("1");
});

test("the day's budget holds across gateways", async () => {
  const model = await modelThat(() => pause(100, { text: "Wrote", usage: { input: 10, output: 1000 } }));
  const models = { ...model.settings(), prices: { "main/large": { input: 0, output: 1000 } } };
  const { platform, site, work, ada, type } = await telegramTeam(() => ({ models, budgets: { per_day_usd: 3 } }));
  site.workflow("note", [chat("write", "{{ inputs.user_message }}")]);
  const [{ app }] = await Promise.all([1, 2, 3].map(() => site.gateway()));
  for (let n = 0; n < 8; n++) await type(ada, `/meta note ${n}`);
  const held = async () => (await app.store.waits.heldByDayBudget()).length;
  await until(async () => texts(platform, work, "Wrote").length + (await held()) === 8);
  await platform.waitFor(work, withButton("Top up"));
  const cards = platform.messages(work).filter(withButton("Top up"));
  expect([model.requests.length, await held(), cards.length]).toEqual([3, 5, 1]);
});

test("a chat's turns keep their order, whichever gateway takes each", async () => {
  const model = await modelThat(({ text }) => pause(/1$/.test(text) ? 300 : 0, `Answer ${text.at(-1)}`));
  const { platform, site, admin } = await telegramTeam(() => ({ models: model.settings() }));
  await Promise.all([1, 2, 3].map(() => site.gateway()));
  const direct = platform.directChat(admin);
  for (const n of [1, 2, 3, 4, 5]) await platform.say({ chat: direct, from: admin, text: `Question ${n}` });
  await platform.waitFor(direct, "Answer 5");
  expect(texts(platform, direct, "Answer")).toEqual([1, 2, 3, 4, 5].map((n) => `Answer ${n}`));
  expect(model.requests.map(({ turns }) => turns.length)).toEqual([1, 3, 5, 7, 9]);
});

test.each(["polling", "a webhook"])(
  "with %s nothing is acknowledged while the database is down, and work resumes by itself",
  async (transport) => {
    const server = await ownServer();
    const { platform, site, ada, type, see } = await telegramTeam(() => ({ database: server.database }));
    if (transport === "a webhook") {
      const port = await freePort();
      const webhook = { webhook_url: `http://127.0.0.1:${port}/telegram/hook`, webhook_secret: "right-secret" };
      site.configure({ server: { port }, channels: { telegram: { ...platform.settings(), ...webhook } } });
    }
    site.script("slow", "echo ran >> ledger.txt; while test ! -e go -a -e baton.yaml; do sleep 0.1; done; echo Slow");
    site.workflow("slow-one", [exec("slow", "slow")]);
    site.workflow("hello", [emit("say", "Hello again")]);
    const node = await startNode(site);
    const health = async () => (await fetch(`${node.address}/healthz`)).status;
    await type(ada, "/meta slow-one");
    await until(() => site.lines("ledger.txt").length > 0);
    await platform.confirmed();

    await server.stop();
    site.write("go", "");
    await type(ada, "/meta hello");
    await until(async () => (await health()) === 503 && node.stderr.includes("will be offered again"));
    await pause(1000);
    expect(platform.updates.pending).toHaveLength(1);

    await server.start();
    await Promise.all([see("Hello again"), see(/^Slow/)]);
    await until(async () => (await health()) === 200);
    expect(site.lines("ledger.txt")).toEqual(["ran"]);
  },
);

test("doctor fails on a home that is not the shared volume", async () => {
  const site = newSite();
  await site.gateway();
  const faults = async (env) => (await site.cli(["doctor"], { env })).stdout.match(/.*keep their files.*/g);
  expect(await faults({})).toBeNull();
  expect(await faults({ BATON_HOME: `${site.home}-local` })).toEqual([expect.stringContaining(site.home)]);
  site.write("home/volume", "another");
  expect(await faults({})).toEqual([expect.stringContaining("is not the volume")]);
});

test("a database from a newer Baton is refused", async () => {
  const site = newSite();
  await site.cli(["runs", "list"]);
  psql(site.env.BATON_DATABASE_URL, "UPDATE baton_format SET number = 999");
  expect((await site.cli(["runs", "list"])).stderr).toContain("written by a newer Baton");
});
