/** A backup that is put to use, on both databases. */

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Store } from "../../src/store/store.ts";
import { served, TOKEN } from "../app/console/api.ts";
import { WebClient } from "../fakes/web-client.ts";
import { releasedTeam } from "../released/home.ts";
import { cloneDatabase, dumpOf, loadDump } from "../support/postgres.ts";
import { emit, exec, isAlive, Site, until } from "../support/site.ts";
import { newSite, withButton } from "../support/team.ts";

const tool = (id, name, args, more = {}) => ({ id, kind: "tool_call", tool: name, tool_args: args, ...more });

/** Backs a site up as the manual says. Returns a function that restores that at a path, and points the site there. */
async function backUp(site: Site) {
  const [url, kept] = [site.env.BATON_DATABASE_URL, join(site.dir, "backup")];
  mkdirSync(kept);
  const dump = url && dumpOf(url);
  if (!url) await site.cli(["db", "backup", join(kept, "baton.db")]);
  cpSync(site.home, kept, { recursive: true, filter: (path) => !/baton\.db|locks/.test(path) });
  return (home: string) => {
    rmSync(home, { recursive: true, force: true });
    cpSync(kept, home, { recursive: true });
    site.env.BATON_HOME = home;
    if (!url) return;
    site.env.BATON_DATABASE_URL = Site.newDatabase();
    loadDump(site.env.BATON_DATABASE_URL, dump);
  };
}

/** Copies the stopped database's own files, so that nothing in it shows a restore. Returns a function that puts them back. */
function snapshotOf(site: Site) {
  const url = site.env.BATON_DATABASE_URL;
  if (url) {
    const copy = cloneDatabase(url);
    return () => Object.assign(site.env, { BATON_DATABASE_URL: cloneDatabase(copy) });
  }
  const [file, kept] = [join(site.home, "baton.db"), join(site.dir, "snapshot.db")];
  cpSync(file, kept);
  return () => cpSync(kept, file);
}

function releasing() {
  const site = newSite();
  site.script("ship", "echo ship >> ledger.txt");
  site.script("note", 'echo noted > "$1"');
  site.workflow("release", [
    tool("write", "write_file", { path: "build.txt", content: "build 7" }),
    tool("publish", "publish_artifact", { path: "build.txt" }, { depends_on: ["write"] }),
    emit("where", "{{ inputs.workspace_dir }}/note.txt", { depends_on: ["publish"] }),
    emit("gate", "Go", { depends_on: ["where"], approval: true }),
    exec("ship", "ship", { depends_on: ["gate"] }),
    exec("note", "note", { depends_on: ["ship"], with: { text: "{{ outputs.where }}" } }),
  ]);
  return site;
}

const statusOf = ({ steps }, id: string) => steps.find((step) => step.id === id).status;

test.for(["another", "the same"])(
  "restored at %s path, a run has its files and repeats nothing unasked",
  async (path) => {
    const site = releasing();
    const original = await served(site);
    await original.browser.signIn(TOKEN);
    const { id } = await original.launch("release", "awaiting_user");
    await original.app.idle();
    const restore = await backUp(site);
    await original.press("Approve");
    await original.reaches(id, "ok");
    await original.stop();
    rmSync(site.home, { recursive: true });
    const home = path === "another" ? join(site.dir, 'a "new" disk', site.home) : site.home;
    restore(home);

    const { url, get, read, press, reaches, app } = await served(site);
    expect(await (await get(`/api/runs/${id}/files/0`)).text()).toBe("build 7");
    const cookie = original.browser.cookie.replace(/\d+=/, `${new URL(url).port}=`);
    expect((await Object.assign(new WebClient(url), { cookie }).get("/api/me")).status).toBe(401);
    const asks = async (step: string) => {
      await until(async () => statusOf(await read(`/api/runs/${id}`), step) === "in_doubt");
      await app.idle();
    };
    await press("Approve");
    await asks("ship");
    await press("Mark done");
    await asks("note");
    await press("Retry");
    await reaches(id, "ok");
    expect(site.lines("ledger.txt")).toEqual(["ship"]);
    expect(readFileSync(join(home, "runs", id, "workspace", "note.txt"), "utf8")).toBe("noted\n");
    expect(existsSync(site.home)).toBe(home === site.home);
  },
);

test("a run asks again each time that its database alone is rolled back in place", async () => {
  const site = releasing();
  const first = await served(site);
  const { id } = await first.launch("release", "awaiting_user");
  await first.stop();
  const rollBack = snapshotOf(site);
  for (const asked of [[], ["ship", "note"], ["ship", "note"]]) {
    const { read, press, reaches, app, stop } = await served(site);
    await press("Approve");
    for (const step of asked) {
      await until(async () => statusOf(await read(`/api/runs/${id}`), step) === "in_doubt");
      await app.idle();
      await press("Mark done");
    }
    await reaches(id, "ok");
    await stop();
    rollBack();
  }
  expect(site.lines("ledger.txt")).toEqual(["ship"]);
});

test.for(["retry of a retry", "retry of a waiting run"])("a run asks when the database has lost a %s", async (lost) => {
  const site = newSite();
  site.script("check", "test -e ready", { capabilities: ["filesystem-read"] });
  site.script("ship", "echo ship >> ledger.txt");
  site.workflow("release", [
    emit("gate", "Go", { approval: true }),
    exec("check", "check", { depends_on: ["gate"] }),
    exec("ship", "ship", { depends_on: ["check"] }),
  ]);
  const cli = async (...args) => (await site.cli([...args, "--json"])).json;
  const waits = lost === "retry of a waiting run";
  const { id } = await cli("run", "release", ...(waits ? [] : ["--approve", "gate"]));
  const goOn = () => cli("runs", waits ? "resume" : "replay", id, "--approve", "gate");
  const rollBack = snapshotOf(site);
  const failed = await goOn();
  site.write("ready", "");
  expect([failed.status, (await cli("runs", "replay", failed.id)).status]).toEqual(["failed", "ok"]);
  rollBack();
  expect(statusOf(await goOn(), "ship")).toBe("in_doubt");
  expect(site.lines("ledger.txt")).toEqual(["ship"]);
});

test("a copy leaves the original's program alone, even when its step is retried there", async () => {
  const site = newSite();
  site.script("look", 'echo $$ >> pids.txt; test "$(wc -l < pids.txt)" -gt 1 || sleep 50', {
    capabilities: ["filesystem-read"],
  });
  site.workflow("survey", [exec("look", "look")]);
  const { id } = await (await served(site)).launch("survey", "running");
  const pid = await until(() => site.lines("pids.txt")[0]);
  (await backUp(site))(join(site.dir, "drill"));
  await (await served(site)).reaches(id, "ok");
  expect(isAlive(pid)).toBe(true);
});

test("a restart, a link to the home and a command with a home of its own are no restore", async () => {
  const site = releasing();
  const first = await served(site);
  const { id } = await first.launch("release", "awaiting_user");
  await first.stop();
  symlinkSync(site.home, join(site.dir, "link"));
  for (const name of ["link", "laptop"])
    expect((await site.cli(["runs", "list"], { env: { BATON_HOME: join(site.dir, name) } })).stderr).toBe("");
  const { press, reaches } = await served(site);
  await press("Approve");
  await reaches(id, "ok");
  expect(readdirSync(join(site.home, "runs", id, "workspace")).sort()).toEqual(["build.txt", "note.txt"]);
});

test("a home of the released Baton works at another path", async () => {
  const { site, platform, ops, cleo, admin, see, shown, clock } = await releasedTeam();
  const [card, after] = [await see("Approved so far by Ben"), platform.messages(ops).at(-1)];
  const home = join(site.dir, "elsewhere");
  renameSync(site.home, home);
  site.env.BATON_HOME = home;
  expect(readFileSync((await shown("report")).files[0].path, "utf8")).toBe("# Report\nthird quarter");

  await site.gateway({ clock });
  await platform.click(card, "Approve", { from: cleo });
  const question = await platform.waitFor(ops, withButton("Mark done"), { after });
  expect(question.text).toContain("restored from a copy");
  await platform.click(question, "Retry", { from: admin });
  await see("Build 7 is out");
  expect(site.lines(`elsewhere/runs/${(await shown("release")).id}/workspace/shipped.txt`)).toEqual(["build 7"]);
  expect(existsSync(site.home)).toBe(false);
});

test("a delivery that was unhandled in the backup starts a run that asks before its side effect", async () => {
  const start = [{ skill: "shipping", chat: "web:operator" }];
  const site = newSite({
    approvals: { require_for: "never" },
    webhooks: { ci: { verify: "bearer", secret: TOKEN, start } },
  });
  site.script("ship", "echo ship >> ledger.txt");
  site.workflow("shipping", [exec("ship", "ship")]);
  await (await served(site)).stop();
  const store = Store.open(site.config());
  await store.commit(
    store.deliveries.received({ hook: "ci", at: Date.now(), headers: "{}", body: "{}" }, "", []),
    true,
  );
  await store.close();
  const restore = await backUp(site);
  const original = await served(site);
  await until(() => site.lines("ledger.txt").length === 1);
  await original.stop();
  restore(site.home);

  const { read } = await served(site);
  const { id } = await until(async () => (await read("/api/runs?status=awaiting_user")).runs[0]);
  expect([statusOf(await read(`/api/runs/${id}`), "ship"), site.lines("ledger.txt")]).toEqual(["in_doubt", ["ship"]]);
});
