import { join } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { App } from "../../src/app/app.ts";
import { SECOND } from "../../src/base/clock.ts";
import { OPERATOR, TERMINAL } from "../../src/channel/operators.ts";
import { hasEnded } from "../../src/machine/state.ts";
import { isOpen } from "../../src/machine/wait.ts";
import { StoreError } from "../../src/store/errors.ts";
import { DATABASE_FILE } from "../../src/store/home.ts";
import { RUN_GUARD } from "../../src/store/runs.ts";
import { Store } from "../../src/store/store.ts";
import { startApi } from "../fakes/api.ts";
import { ManualClock } from "../fakes/clock.ts";
import { JumpingClock } from "../fakes/jumping-clock.ts";
import { tool } from "../support/installation.ts";
import { dumpOf } from "../support/postgres.ts";
import { installRecipe } from "../support/recipes.ts";
import { emit, exec, until } from "../support/site.ts";
import { newSite, runIdIn, telegramTeam, withButton } from "../support/team.ts";

const SEED = Number(process.env.BATON_SEED ?? 1);
const sample = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed: SEED, numRuns });

/** A store that no process under test owns. */
function observe(site) {
  const store = Store.open(site.config());
  onTestFinished(() => store.close());
  return { store, load: async (id) => (await store.runs.load(id)).run };
}

/**
 * Two processes on one database, one of them a gateway, and an API that answers only when it is told to. Each locked
 * step calls that API, so the lock is judged by the requests that arrive and by which runs have ended by then.
 */
class Contest {
  faults = [];
  /** What the queues were seen to wait through, to show that the moves reached those cases. */
  met = new Set();
  /** By id: its key, whether it has called the API, and the round in which it was first seen at the lock. */
  #runs = new Map();
  #ended = new Set();
  #failed = [];
  #live = [];
  #requests = [];
  #round = 0;
  #clock = new ManualClock();
  #apps = [];
  #site;
  #observer;

  async open() {
    const api = await startApi((request) => this.#receive(request));
    this.#site = newSite({ connections: { api: api.connection("*") }, approvals: { require_for: "never" } });
    const call = (method) => ({ connection: "api", method, path: "/{{ inputs.user_message }}/{{ inputs.run_id }}" });
    const act = { lock: "{{ inputs.user_message }}", timeout_seconds: 3600 };
    const check = tool("check", "http_request", call("GET"), { depends_on: ["act"], timeout_seconds: 3600 });
    const undo = { tool: "http_request", tool_args: call("DELETE"), timeout_seconds: 3600 };
    this.#site.workflow("undone", [tool("act", "http_request", call("POST"), { ...act, undo }), check]);
    this.#site.workflow("kept", [tool("act", "http_request", call("POST"), act), check]);
    this.#observer = observe(this.#site);
    onTestFinished(() => Promise.all(this.#apps.map((app) => app.stop())));
    for (const position of [0, 1]) await this.#boot(position);
    return this;
  }

  async #boot(position) {
    const options = { works: true, service: position === 0, unheard: TERMINAL.chat, clock: this.#clock };
    // Both pass locks on, as a gateway and a command do. That also has them race for the alerts, which one leader would not.
    const writeLog = (line) => /error/i.test(line) && !line.includes("alert.") && this.faults.push(line);
    const app = new App(this.#site.config(), { ...options, writeLog });
    this.#apps[position] = app;
    await app.open();
    await app.lookAfter({ leads: () => true });
  }

  async #receive({ path }) {
    const [, key, id] = path.split("/");
    const own = this.#runs.get(id);
    own.called = true;
    const before = [...this.#runs].filter(
      ([other, { key: its, called, since }]) => other !== id && its === key && (called || since < own.since),
    );
    for (const [other, { called }] of before)
      if (!hasEnded(await this.#observer.load(other)))
        this.faults.push(`${id} acted under ${key} while ${other} ${called ? "held it" : "was ahead"}`);
    return new Promise((answer) => this.#requests.push({ id, answer }));
  }

  /** Makes some moves at the same moment, and waits until nothing more can happen without another. */
  async play(moves) {
    await Promise.all(moves.map((move) => this.#move(move)));
    await this.#settle();
  }

  async restart(position) {
    await this.#apps[position].stop();
    await this.#boot(position);
    await this.#settle();
  }

  /** Lets everything succeed. */
  async finish() {
    while (this.#live.length > 0) await this.play(["answer", "done"].map((type) => ({ type, app: 0, pick: 0 })));
    expect(await this.#observer.store.runLocks.queues()).toEqual([]);
  }

  async #move({ type, app, pick, key, name }) {
    const { engine, launcher, store, access: source } = this.#apps[app];
    const access = await source.current();
    const by = access.actor(OPERATOR);
    const among = (list) => list[pick % list.length];
    const launch = (subject, request) =>
      launcher.start({
        subject,
        request,
        caller: { access, actor: by, chat: TERMINAL.chat },
        extraWrites: ({ id }) => this.#runs.set(id, { key: request, since: Infinity }) && [],
      });
    const replies = { answer: {}, fail: { status: 500, body: "No." }, drop: "drop" };

    if (type === "start") {
      if (this.#live.length < 6) expect(await launch({ name }, key)).toHaveProperty("run");
    } else if (type === "retry") {
      const run = this.#failed.pop();
      if (run) await launch({ retry: await store.runs.load(run.id) }, run.inputs.user_message);
    } else if (type === "cancel") {
      if (this.#live.length > 0) await engine.send(among(this.#live).id, { type, by });
    } else if (type in replies) this.#requests.splice(pick % this.#requests.length, 1)[0]?.answer(replies[type]);
    else {
      const run = among(this.#live.filter(({ waits }) => waits.some(isOpen)));
      const choice = type === "again" ? "retry" : type;
      if (run) await engine.send(run.id, { type: "settle", wait: run.waits.find(isOpen).number, choice, by });
    }
  }

  /** A run may rest only for a person, for the API, or behind a run that holds its own key. */
  async #settle() {
    const holderFor = (run, runs) => runs.find(({ lock }) => lock?.held && lock.key === run.lock?.key);
    const rests = (run, _, runs) =>
      hasEnded(run) ||
      run.waits.some(isOpen) ||
      (run.lock?.held
        ? this.#requests.some(({ id }) => id === run.id)
        : run.lock?.behind && run.lock.behind.run === holderFor(run, runs)?.id);
    const runs = await until(
      async () => {
        const ids = [...this.#runs.keys()].filter((id) => !this.#ended.has(id));
        const found = await Promise.all(ids.map((id) => this.#observer.store.runs.load(id)));
        const now = found.flatMap((loaded) => loaded?.run ?? []);
        if (now.every(rests)) return now;
        this.#clock.advance(SECOND);
      },
      "every run to end, or to have a reason to wait",
      15_000,
    );
    this.#round += 1;
    for (const { id } of runs.filter(hasEnded)) this.#ended.add(id);
    this.#failed.push(...runs.filter(({ status }) => status === "failed"));
    this.#live = runs.filter((run) => !hasEnded(run));
    // Whoever made these requests has ended, or has been cut off.
    this.#requests = this.#requests.filter(({ id }) =>
      this.#live.some((run) => run.id === id && !run.waits.some(isOpen)),
    );
    for (const run of this.#live) {
      const known = this.#runs.get(run.id);
      if (run.lock) known.since = Math.min(known.since, this.#round);
      const holder = !run.lock?.held && holderFor(run, runs);
      if (holder?.phase === "undo") this.met.add("behind an undo");
      if (holder?.waits?.some(isOpen)) this.met.add("behind a doubt");
      if (holder && run.lock.first) this.met.add("a retry that queues first");
      if (holder && run.lock.behind.ahead > 1) this.met.add("a queue of several");
    }
    if (this.#live.filter(({ lock }) => lock?.held).length > 1) this.met.add("two keys at once");
  }
}

test("under random starts, failures, cancels, retries and restarts, runs have a lock one at a time and in order", async () => {
  const weights = { start: 6, answer: 7, fail: 4, drop: 1, retry: 4, cancel: 1, done: 1, again: 1, abort: 1 };
  const move = fc.record({
    type: fc.constantFrom(...Object.entries(weights).flatMap(([type, weight]) => Array(weight).fill(type))),
    app: fc.nat(1),
    pick: fc.nat(100),
    key: fc.constantFrom("a", "a", "b"),
    name: fc.constantFrom("undone", "kept"),
  });
  const rounds = sample(fc.record({ moves: fc.array(move, { minLength: 1, maxLength: 4 }), restart: fc.nat(24) }), 150);
  const contest = await new Contest().open();
  for (const { moves, restart } of rounds) {
    await contest.play(moves);
    if (restart < 2) await contest.restart(restart);
    expect(contest.faults).toEqual([]);
  }
  await contest.finish();
  // Races decide which moves take effect, and random ones seldom make a retry queue for the lock of a reused step.
  for (const type of ["start", "answer", "fail", "start", "retry"])
    await contest.play([{ type, app: 0, pick: 0, key: "a", name: "kept" }]);
  await contest.finish();
  expect(contest.faults).toEqual([]);
  expect([...contest.met].sort()).toEqual([
    "a queue of several",
    "a retry that queues first",
    "behind a doubt",
    "behind an undo",
    "two keys at once",
  ]);
});

describe("through the command", () => {
  test.for([
    ["in folders of their own", {}],
    ["in one workspace", { workspaces: { deploy: "./work" } }],
  ])("two runs with no gateway take turns, %s", async ([, settings]) => {
    let open = false;
    const api = await startApi(() => ({ open }));
    const site = newSite({ connections: { api: api.connection("deploy") }, ...settings });
    site.write("work/README", "");
    site.script("note", 'echo "$1" >> ledger.txt');
    const note = (id, more) => exec(id, "note", { with: { text: `{{ inputs.user_message }} ${id}` }, ...more });
    const poll = { depends_on: ["enters"], until: { condition: "data.door.open", every: "1s", within: "1h" } };
    const steps = [
      note("enters"),
      tool("door", "http_request", { connection: "api", path: "/door" }, poll),
      note("leaves", { depends_on: ["door"] }),
    ];
    site.workflow("deploy", [
      note("prepares"),
      { id: "locked", kind: "group", depends_on: ["prepares"], lock: "site", steps },
    ]);

    const first = site.cli(["run", "deploy", "first"]);
    await until(() => api.requests.length > 0);
    const second = site.cli(["run", "deploy", "second"]);
    const { store } = observe(site);
    await until(async () => (await store.runLocks.queues())[0]?.[1]?.lock.behind);
    open = true;
    expect((await Promise.all([first, second])).map(({ code }) => code)).toEqual([0, 0]);
    expect(site.lines("ledger.txt")).toEqual([
      ...["first prepares", "first enters", "second prepares"],
      ...["first leaves", "second enters", "second leaves"],
    ]);
  });

  test("a run whose holder ended while no gateway was up goes on when one starts", async () => {
    const { site, start, type, see, ada } = await telegramTeam();
    site.workflow("deploy", [
      emit("take", "taken", { lock: "site" }),
      emit("hold", "held", { depends_on: ["take"], when: "inputs.user_message == 'first'", approval: true }),
      emit("done", "Deployed {{ inputs.user_message }}.", { depends_on: ["hold"] }),
    ]);
    const gateway = await start();
    await type(ada, "/meta deploy first");
    const holder = runIdIn(await see(withButton("Approve")));
    await type(ada, "/meta deploy second");
    const queued = runIdIn(await see((message) => message.text.includes(holder) && /behind/i.test(message.text)));
    await gateway.kill("SIGKILL");

    expect((await site.cli(["runs", "cancel", holder])).code).toBe(0);
    const { load } = observe(site);
    expect([(await load(holder)).status, (await load(queued)).status]).toEqual(["cancelled", "running"]);
    await start();
    await see("Deployed second.");
    expect((await load(queued)).status).toBe("ok");
  });
});

/** The text of every table. */
function everyTable(site) {
  const { url } = site.config().database;
  if (url) return dumpOf(url);
  const db = new Database(join(site.home, DATABASE_FILE), { readonly: true });
  const tables = db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
  const rows = tables.flatMap((name) => db.prepare(`SELECT * FROM "${name}"`).raw().all());
  db.close();
  return rows.flat().join("\n");
}

describe("temporary access", () => {
  /** A moment is one of the run's commits after its approval, or a request that the vault has taken and Baton has no answer to. */
  const moments = [...Array(12).keys()];
  const both = fc
    .tuple(fc.constantFrom(...moments), fc.nat(4))
    .map(([cancel, later]) => ({ cancel, crash: cancel + 1 + later }));
  const plots = [
    {},
    ...moments.map((cancel) => ({ cancel })),
    ...[...moments, "PUT", "DELETE"].map((crash) => ({ crash })),
    ...sample(both, 10),
  ];

  test.for([
    ["an idempotent undo", []],
    ["an undo that is not idempotent", [["        idempotent: true\n", ""]]],
  ])(
    "with %s, a Cancel or a crash at any commit leaves no login and no password",
    { timeout: 60_000 + plots.length * 4000 },
    async ([, edits]) => {
      const passwordOf = (id) => `password${id}`;
      const vault = await startApi(({ method, path }) =>
        method === "PUT" ? { user: "temp", password: passwordOf(path.split("/").at(-1)) } : { status: 204, body: "" },
      );
      const team = await telegramTeam(({ ben }) => ({
        access: { groups: { "orders-owners": [ben] } },
        connections: { vault: vault.connection("temporary-access") },
      }));
      const { site, platform, work, ops } = team;
      installRecipe(site, "temporary-access", ...edits);
      platform.directChat(team.ada);
      const clock = new JumpingClock();
      let gateway = await site.gateway({ clock });
      const { load } = observe(site);
      const access = await gateway.app.access.current();
      const [ada, ben, admin] = [team.ada, team.ben, team.admin].map((id) => access.actor({ id, name: "Someone" }));
      const met = new Set();

      for (const plot of plots) {
        const caller = { access, actor: ada, chat: work };
        const { id } = (await gateway.app.launcher.start({ subject: { name: "temporary-access" }, caller })).run;
        const sent = () => vault.requests.flatMap(({ method, path }) => (path.endsWith(id) ? method : []));
        const decide = async (decision) => {
          const wait = await until(async () => (await load(id)).waits.find(isOpen));
          await gateway.app.engine.send(id, { wait: wait.number, ...decision });
        };
        const entries = Object.entries({ database: "orders", duration: "30m", reason: `reason${id}` });
        await decide({ type: "answer", by: ada, move: { kind: "fill", entries, whole: true } });
        await decide({ type: "vote", by: ben, choice: "approve" });

        // A process that has crashed stores nothing more, not even that it is leaving.
        const { store, engine } = gateway.app;
        let [commits, crashed] = [0, false];
        store.commit = (writes, durable) => {
          if (writes.some(({ name }) => name === RUN_GUARD)) {
            if (commits === plot.cancel) engine.send(id, { type: "cancel", by: ada }).catch(() => {});
            crashed ||= commits === plot.crash || sent().includes(plot.crash);
            commits += 1;
          }
          return crashed
            ? Promise.reject(new StoreError("Crashed."))
            : Store.prototype.commit.call(store, writes, durable);
        };
        const recover = async () => {
          await gateway.stop();
          gateway = await site.gateway({ clock });
        };

        const ended = await until(
          async () => {
            if (crashed && gateway.app.store === store) await recover();
            const run = await load(id);
            if (hasEnded(run)) return run;
            const sleeping = run.steps.find(({ pause }) => pause === "sleep");
            if (sleeping && !met.has("stored") && everyTable(site).includes(passwordOf(id))) met.add("stored");
            clock.jump(sleeping ? Math.max(0, sleeping.dueAt - clock.now()) : SECOND / 4);
            const doubt = run.waits.find(isOpen);
            const asked = platform
              .messages(ops)
              .some((message) => withButton("Mark done")(message) && message.text.includes(id));
            if (!doubt || !asked) return undefined;
            const method = run.phase === "undo" ? "DELETE" : "PUT";
            met.add(`${method} in doubt`);
            const choice = sent().includes(method) ? "done" : "retry";
            await gateway.app.engine
              .send(id, { type: "settle", wait: doubt.number, by: admin, choice })
              .catch(() => {});
          },
          `the end of a run with ${JSON.stringify(plot)}`,
        );
        const stored = everyTable(site);
        delete store.commit;
        if (crashed && gateway.app.store === store) await recover();

        const about = JSON.stringify(plot);
        const revoked = edits.length > 0 ? /^(PUT DELETE)?$/ : /^(PUT( DELETE)+)?$/;
        expect(sent().join(" "), about).toMatch(revoked);
        expect([stored.includes(`reason${id}`), stored.includes(passwordOf(id))], about).toEqual([true, false]);
        if (sent().length > 0) met.add(ended.status);
        if (sent().length > 2) met.add("revoked again");
      }
      const cutShort = edits.length > 0 ? "DELETE in doubt" : "revoked again";
      expect([...met]).toEqual(expect.arrayContaining(["stored", "ok", "cancelled", "PUT in doubt", cutShort]));
    },
  );
});
