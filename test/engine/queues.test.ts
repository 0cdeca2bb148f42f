import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE, SECOND, systemClock } from "../../src/base/clock.ts";
import { LIMITS } from "../../src/base/limits.ts";
import { OPERATOR } from "../../src/channel/operators.ts";
import { plainText } from "../../src/channel/plain.ts";
import { lines } from "../../src/chat/cards/text.ts";
import { Lane } from "../../src/chat/delivery/lane.ts";
import { Outbox } from "../../src/chat/delivery/outbox.ts";
import { Pacer } from "../../src/chat/delivery/pacer.ts";
import { Rush } from "../../src/chat/rush.ts";
import { createModels } from "../../src/services/models/providers.ts";
import { Store } from "../../src/store/store.ts";
import { served } from "../app/console/api.ts";
import { ManualClock } from "../fakes/clock.ts";
import { fakeServer } from "../fakes/mcp.ts";
import { startModel } from "../fakes/model.ts";
import { latch, talkingTeam } from "../features/conversation/talking.ts";
import { hooked, release } from "../features/webhooks/hooks.ts";
import { install, tool } from "../support/installation.ts";
import { chat, emit, exec, notify, until } from "../support/site.ts";
import { newSite, telegramTeam, withButton } from "../support/team.ts";

const READS = { capabilities: ["filesystem-read"] };
/** Notes its argument, and stays until the file `go` is there. */
const HOLDS = 'echo "$1" >> began; until [ -e go ]; do sleep 0.05; done';

test("200 runs all finish with a provider that takes ten calls at once", async () => {
  let serving = 0;
  const model = await startModel(async () => {
    if (serving >= 10) return { status: 429, message: "Too many concurrent requests" };
    serving += 1;
    await pause(100);
    serving -= 1;
    return "Done";
  });
  onTestFinished(() => model.close());
  const site = newSite({ models: model.settings() });
  site.workflow("ask", [chat("ask", "Say so")]);
  const { post, read } = await served(site);
  await Promise.all(Array.from({ length: 200 }, () => post("/api/runs", { name: "ask" })));
  await until(async () => (await read("/api/runs?status=running&limit=1")).runs.length === 0);
  expect((await read("/api/runs?status=ok&limit=200")).runs).toHaveLength(200);
  expect(model.refusals.length).toBeLessThan(200);
});

test("a provider that refuses every call still fails each run", async () => {
  const { site, start, fastForward } = await install({}, () => ({ status: 429, message: "Slow down" }));
  site.workflow("ask", [chat("ask", "Say so")]);
  const ids = await Promise.all([1, 2, 3, 4, 5].map(() => start("ask")));
  for (const id of ids) expect((await fastForward(id)).error).toContain("HTTP 429");
});

/** Moves the clock on only while no request is under way, so that the machine's speed does not count. */
async function finished(answers, clock, busy) {
  let results;
  void Promise.allSettled(answers).then((all) => {
    results = all;
  });
  while (!results) {
    await pause(1);
    if (!busy()) clock.advance(100);
  }
  return results;
}

/** The real client, with a count of the requests under way. */
async function provider(script, tiers) {
  const [model, clock] = [await startModel(script), new ManualClock()];
  onTestFinished(() => model.close());
  const settings = { providers: model.settings().providers, tiers, prices: {} };
  const models = createModels(settings, { clock, log: { warn() {} }, callsAtOnce: 8 });
  let underWay = 0;
  const meter = {
    async open() {
      underWay += 1;
      return async () => {
        underWay -= 1;
      };
    },
  };
  const turns = [{ role: "user", text: "Hello" }];
  const ask = (tier) => models.complete({ tier, system: "", turns, signal: new AbortController().signal, meter });
  return { model, clock, ask, busy: () => underWay > 0 };
}

test("all calls are answered by a provider that takes one a second", async () => {
  let last = -Infinity;
  const { model, clock, ask, busy } = await provider(
    () => {
      if (clock.now() - last < SECOND) return { status: 429, retryAfter: 1 };
      last = clock.now();
      return "Done";
    },
    { fast: [], strong: ["main/large"] },
  );
  const results = await finished(
    Array.from({ length: 45 }, () => ask("strong")),
    clock,
    busy,
  );
  expect(results.map(({ value }) => value?.text)).toEqual(Array(45).fill("Done"));
  expect(model.refusals.length).toBeLessThan(150);
});

test("a crowd outlasts a quota by the minute, although the provider does not say when to come back", async () => {
  const used = new Map();
  const { clock, ask, busy } = await provider(
    () => {
      const minute = Math.floor((clock.now() - began) / MINUTE);
      used.set(minute, (used.get(minute) ?? 0) + 1);
      return used.get(minute) > 5 ? { status: 429 } : "Done";
    },
    { fast: [], strong: ["main/large"] },
  );
  const began = clock.now();
  const results = await finished(
    Array.from({ length: 12 }, () => ask("strong")),
    clock,
    busy,
  );
  expect(results.map(({ value }) => value?.text)).toEqual(Array(12).fill("Done"));
});

test("a model whose quota is spent gives way to its fallback, although the provider answers for another", async () => {
  const { model, clock, ask, busy } = await provider(
    ({ model }) => (model === "large" ? { status: 429 } : model === "slow" ? opened.then(() => "Done") : "Fallback"),
    { fast: ["main/slow"], strong: ["main/large", "main/small"] },
  );
  const { opened, open } = latch();
  const other = ask("fast");
  await until(() => model.requests.length === 1);
  const answer = ask("strong");
  await until(() => model.refusals.length === 1);
  open();
  await other;
  let text;
  void answer.then((reply) => {
    text = reply.text;
  });
  while (!text) {
    await finished([ask("fast")], clock, busy);
    clock.advance(MINUTE);
  }
  expect(text).toBe("Fallback");
  expect(model.refusals.length).toBeLessThanOrEqual(6);
});

const drawing = async (settings = {}) => {
  const installation = await install({ ...settings, models: { image: "main/picture" } });
  installation.site.workflow("draw", [tool("draw", "generate_image", { prompt: "A cat" })]);
  return installation;
};
const PICTURE = Buffer.from("\x89PNG", "latin1");

test("pictures wait for a provider that draws one at a time", async () => {
  const { model, start, fastForward, app, clock } = await drawing();
  const { opened, open } = latch();
  model.paint(() =>
    model.pictures.length === 1 ? opened.then(() => PICTURE) : held ? { status: 429, message: "Busy" } : PICTURE,
  );
  let held = true;
  const ids = [await start("draw")];
  await until(() => model.pictures.length === 1);
  ids.push(await start("draw"));
  await until(() => app().queued() === 1 || model.pictures.length > 2 || clock.advance(100));
  expect(model.pictures).toHaveLength(2);
  held = false;
  open();
  for (const id of ids) expect((await fastForward(id)).status).toBe("ok");
});

test("a stop does not wait for a picture that is queued, and leaves it in no doubt", async () => {
  const { model, start, app } = await drawing({ limits: { model_calls: 1 } });
  const { opened, open } = latch();
  model.paint(() => opened.then(() => PICTURE));
  await start("draw");
  await until(() => model.pictures.length === 1);
  const id = await start("draw");
  await until(() => app().queued() === 1);
  const drained = app().engine.drain(MINUTE);
  open();
  await drained;
  const [step] = (await app().store.runs.load(id)).run.steps;
  expect([model.pictures.length, step.status, step.acted]).toEqual([1, "running", undefined]);
});

test("a step that waits for a model says so, and its time limit stands still", async () => {
  const { opened, open } = latch();
  const { site, start, look, clock, settled, model, app } = await install({ limits: { model_calls: 1 } }, () =>
    opened.then(() => "Done"),
  );
  site.workflow("first", [chat("ask", "First")]);
  site.workflow("second", [chat("ask", "Second", { timeout_seconds: 5 })]);
  await start("first");
  await until(() => model.requests.length === 1);
  const id = await start("second");
  await until(() => app().queued() === 1);
  clock.advance(MINUTE);
  await until(async () => (await look(id)).waiting_for?.kind === "queue");
  open();
  expect(await settled(id)).toMatchObject({ status: "ok", final_text: "Done", waiting_for: null });
});

test("a step that waits for a shared workspace says so, and its time limit stands still", async () => {
  const { site, start, look, clock, settled, model } = await install(
    { workspaces: { work: "./shared", read: "./shared" } },
    ({ turns }) => (turns.length < 2 ? { calls: [{ name: "read_file", args: { path: "notes.txt" } }] } : "Done"),
  );
  site.script("hold", HOLDS, { risk: "low", capabilities: ["filesystem-write"] });
  site.write("shared/notes.txt", "");
  site.skill("reader");
  site.workflow("work", [exec("hold", "hold", { with: { text: "work" }, timeout_seconds: 3600 })]);
  site.workflow("read", [{ id: "read", skill: "reader", tools: ["read_file"], timeout_seconds: 5 }]);
  await start("work");
  await until(() => site.lines("began").length === 1);
  const id = await start("read");
  await until(() => model.requests.length === 1);
  await until(async () => (await look(id)).waiting_for?.kind === "queue" || clock.advance(100));
  clock.advance(MINUTE);
  site.write("go", "");
  expect(await settled(id)).toMatchObject({ status: "ok", final_text: "Done", waiting_for: null });
});

test("programs queue, and an undo goes before them", async () => {
  const { site, start, run, app, cancel, settled } = await install({ limits: { programs: 1 } });
  site.script("hold", HOLDS, READS);
  site.script("note", 'echo "$1" >> began', { risk: "low", capabilities: ["filesystem-write"] });
  site.workflow("work", [exec("hold", "hold", { with: { text: "{{ inputs.user_message }}" } })]);
  site.workflow("grant", [
    exec("grant", "note", { with: { text: "grant" }, undo: { skill: "note", with: { text: "undo" } } }),
    { id: "nap", kind: "wait", for: "1h", depends_on: ["grant"] },
  ]);
  const granted = await run("grant");
  const ids = [];
  for (const name of ["one", "two", "three"]) {
    ids.push(await start("work", name));
    await until(() => app().programs.running + app().programs.waiting === ids.length);
  }
  const undone = cancel(granted);
  await until(() => app().programs.waiting === 3 && site.lines("began").length === 2);
  site.write("go", "");
  await Promise.all([undone, ...ids.map(settled)]);
  expect(site.lines("began")).toEqual(["grant", "one", "undo", "two", "three"]);
});

test("a file that changes while its approved command is queued is asked about again", async () => {
  const { site, start, app, look } = await install({ limits: { programs: 1 }, workspaces: { show: "./shared" } });
  site.script("hold", HOLDS, READS);
  site.workflow("work", [exec("hold", "hold")]);
  site.write("shared/plan.txt", "Approved");
  site.workflow("show", [
    tool("show", "exec_command", { command: "cat plan.txt" }, { tool_allowlist: ["exec_command"] }),
  ]);
  await start("work");
  const id = await start("show");
  const { open } = await until(async () => (await look(id)).open.length > 0 && look(id));
  const by = (await app().access.current()).actor({ id: "terminal:local", name: "Operator" });
  await app().engine.send(id, { type: "vote", choice: "approve", wait: open[0].number, by });
  await until(() => app().programs.waiting === 1);
  site.write("shared/plan.txt", "Changed");
  site.write("go", "");
  await until(async () => (await look(id)).open[0]?.number === 1);
  expect(app().programs.running).toBe(0);
});

test("the card says that a step is queued, and so do the metrics", async () => {
  const { site, platform, type, see, ada } = await talkingTeam(undefined, { limits: { programs: 1 } });
  site.script("hold", HOLDS, READS);
  site.workflow("work", [exec("hold", "hold")]);
  const { get } = await served(site);
  await platform.connected();
  for (const _ of [1, 2]) await type(ada, "/meta work");
  await see("Hold · queued");
  const metrics = await (await get("/metrics")).text();
  expect(metrics).toContain('baton_queue_steps{queue="programs",state="waiting"} 1');
  expect(metrics).toContain("nodejs_eventloop_lag_max_seconds");
  site.write("go", "");
});

test("a slot is freed by a cancel, a time limit and an error, and an agent needs only one of each kind", async () => {
  const { site, start, app, settled, fastForward } = await install(
    { limits: { programs: 1, model_calls: 1 }, approvals: { require_for: "never" } },
    ({ turns }) => (turns.length < 5 ? { calls: [{ name: "exec_command", args: { command: "true" } }] } : "Done"),
  );
  site.script("hold", HOLDS, READS);
  site.script("fail", "exit 1", READS);
  site.skill("shell");
  site.workflow("work", [exec("hold", "hold")]);
  site.workflow("late", [exec("hold", "hold", { timeout_seconds: 1 })]);
  site.workflow("wrong", [exec("fail", "fail")]);
  site.workflow("agent", [{ id: "shell", skill: "shell", tools: ["exec_command"] }]);
  const first = await start("work");
  await until(() => app().programs.running === 1);
  const [queued, ...agents] = [await start("work"), await start("agent"), await start("agent")];
  await until(() => app().programs.waiting === 3);
  const by = (await app().access.current()).actor(OPERATOR);
  for (const id of [queued, first]) await app().engine.send(id, { type: "cancel", by });
  for (const id of agents) expect((await settled(id)).final_text).toBe("Done");
  expect((await fastForward(await start("late"))).error).toContain("timed out");
  expect((await settled(await start("wrong"))).status).toBe("failed");
  expect(
    app()
      .queues()
      .map(([, { running, waiting }]) => running + waiting),
  ).toEqual([0, 0, 0]);
});

test("past the limit on queued steps a launch is refused, and an accepted delivery waits", async () => {
  const { app, site, post, github, handled } = await hooked();
  const { mock } = vi.spyOn(app, "queued").mockReturnValue(LIMITS.queuedSteps);
  site.workflow("hello", [emit("say", "Hello")]);
  expect((await post("/api/runs", { name: "hello" })).status).toBe(503);
  await github("release", release("v1"));
  await until(() => mock.calls.length > 1);
  expect(await app.store.deliveries.unhandled(10)).toHaveLength(1);
  vi.mocked(app.queued).mockRestore();
  await github("release", release("v2"));
  expect((await handled()).map(({ outcome }) => outcome)).toEqual(["started", "started"]);
});

test("an answer to a stranger is ranked last, and one to an admitted chat is not", async () => {
  const { site, platform, type, see, ada, ben } = await telegramTeam();
  const { app } = await site.gateway();
  const { mock } = vi.spyOn(app.store.outbox, "enqueued");
  await type(ada, "/meta whoami");
  await see(`You are ${ada}.`);
  await platform.command({ chat: "telegram:-4040", from: ben, text: "/meta whoami" });
  await until(() => mock.calls.length === 2);
  expect(mock.calls.map(([{ rank }]) => rank)).toEqual([undefined, "stranger"]);
});

test("steps in backoff hold none of their run's slots", async () => {
  const { site, play } = await install();
  site.script("fail", "exit 1", READS);
  const failing = [1, 2, 3, 4].map((n) => exec(`try${n}`, "fail", { retry: { attempts: 3 } }));
  expect((await play([...failing, emit("say", "Up")])).step.say.status).toBe("ok");
});

test("an MCP server that hangs at its start is held to the step's time limit", async () => {
  const { site, start, app, clock, look } = await install({
    mcp: { servers: { stuck: { command: "sh", args: ["-c", "echo up > up; cat > /dev/null"], risk: "low" } } },
  });
  site.workflow("call", [tool("call", "mcp__stuck__any", {}, { timeout_seconds: 2 })]);
  const id = await start("call");
  await until(() => site.lines("up").length > 0);
  clock.advance(2000);
  await app().engine.idle();
  expect((await look(id)).error).toContain("timed out after 2 s");
});

test("conditions on a large output are decided a few at a time, with the same result", async () => {
  const { site, start, app, fastForward } = await install();
  const checks = Array.from({ length: 40 }, (_, n) =>
    emit(`check${n}`, "Found", { depends_on: ["log"], when: `'${n === 37 ? "needle" : "absent"}' in outputs.log` }),
  );
  site.workflow("scan", [emit("log", "{{ inputs.user_message }}"), ...checks]);
  const skipped = [0];
  app().engine.watch(({ run }) => skipped.push(run.steps.filter(({ status }) => status === "skipped").length));
  const { steps } = await fastForward(await start("scan", `${"hay ".repeat(50_000)}needle`), 1);
  expect(steps.filter(({ status }) => status === "ok").map(({ id }) => id)).toEqual(["log", "check37"]);
  expect(Math.max(...skipped.map((count, i) => count - (skipped[i - 1] ?? 0)))).toBe(4);
});

const publishing = (count) =>
  Array.from({ length: count }, (_, n) => ({ name: "publish_artifact", args: { path: "a.txt", name: `${n}.txt` } }));
const writing = { name: "write_file", args: { path: "a.txt", content: "A" } };

test("a reply with too many tool calls runs none of them", async () => {
  const { site, play } = await install({}, () => ({ calls: [writing, ...publishing(100)] }));
  site.skill("send");
  const { error, files } = await play([{ id: "send", skill: "send" }]);
  expect([error, files]).toEqual([expect.stringContaining("101 tool calls in one reply, and the limit is 64"), []]);
});

test("the files that an MCP server returns count toward the 20, and the model hears of the rest", async () => {
  const picture = (n) => ({ type: "image", mimeType: "image/png", data: Buffer.from(`${n}`).toString("base64") });
  const calls = [0, 8, 16].map((from) => ({
    name: "mcp__fake__answer",
    args: { content: Array.from({ length: 8 }, (_, n) => picture(from + n)) },
  }));
  const { site, play } = await install(
    { mcp: { servers: { fake: fakeServer("plain", { risk: "low" }) } } },
    ({ turns }) => (turns.length === 1 ? { calls } : turns.at(-1).text),
  );
  site.skill("send");
  const { files, final_text } = await play([{ id: "send", skill: "send", tools: ["mcp__fake__answer"] }]);
  expect([files.length, final_text]).toEqual([20, expect.stringContaining("The last 4 of these were not sent")]);
});

test("a turn sends at most 20 files, and another run's question overtakes them", async () => {
  const { site, platform, type, see, ada, ben, mention } = await talkingTeam(({ turns }) =>
    turns.length === 1 ? { calls: [writing, ...publishing(30)] } : turns.at(-1).text,
  );
  site.workflow("ship", [emit("say", "Out", { approval: true })]);
  const { app } = await site.gateway();
  await platform.connected();
  const adapter = app.adapter(ada);
  const upload = adapter.upload.bind(adapter);
  const [{ opened, open }, sent] = [latch(), []];
  adapter.upload = async (...args) => {
    sent.push(platform.messages(args[0].chat).some(withButton("Approve")));
    await opened;
    return upload(...args);
  };
  await mention(ada, "Send it back under many names");
  await until(() => sent.length === 1);
  await type(ben, "/meta ship");
  await until(async () => (await app.store.runs.list({ name: "ship", limit: 1 }))[0]?.status === "awaiting_user");
  open();
  await see("At most 20 files");
  await until(() => sent.length === 20);
  expect(sent).toEqual([false, ...Array(19).fill(true)]);
});

test("a long notice is one message and one file, and loses nothing", async () => {
  const { site, platform, work, type, see, ada } = await telegramTeam();
  const text = `${"A line of the report.\n".repeat(5000)}The end.`;
  site.workflow("tell", [notify("tell", text), emit("end", "Told", { depends_on: ["tell"] })]);
  await site.gateway();
  await type(ada, "/meta tell");
  await see("Told");
  const messages = platform.messages(work);
  expect(messages.filter((message) => message.text.includes("A line of the report."))).toHaveLength(1);
  expect(messages.flatMap(({ file }) => file?.bytes.toString() ?? [])).toEqual([text]);
});

test("a click that is being stored holds back what is sent to other chats", async () => {
  const rush = new Rush();
  expect(rush.over).toBeUndefined();
  const [{ opened, open }, order] = [latch(), []];
  const clicks = [rush.during(Promise.reject(new Error("Not stored"))), rush.during(opened)];
  const over = rush.over.then(() => order.push("sent"));
  await clicks[0].catch(() => order.push("refused"));
  open();
  await clicks[1].then(() => order.push("answered"));
  await over;
  expect([order, rush.over]).toEqual([["refused", "answered", "sent"], undefined]);
});

test("a click that is never stored does not silence the bot", async () => {
  const rush = new Rush();
  void rush.during(new Promise(() => {}));
  await rush.over;
  expect(rush.over).toBeUndefined();
});

test("a platform gets a hundred calls at once beside slow ones, and every chat its first message before any its second", async () => {
  const store = Store.open(newSite().config());
  onTestFinished(() => store.close());
  const chats = Array.from({ length: 250 }, (_, i) => `telegram:${i}`);
  const posts = ["first", "second"].flatMap((text) =>
    chats.map((chat) => ({ place: { chat }, card: { body: lines(text) } })),
  );
  await store.commit(
    posts.map((post) => store.outbox.enqueued(post, 0)),
    false,
  );
  const [{ opened, open }, sent, clock] = [latch(), [], new ManualClock()];
  const post = (_place, { body }) => sent.push(plainText(body)) && opened.then(() => "1");
  const outbox = new Outbox({ store, clock, rush: new Rush(), counted() {} });
  await outbox.serve({ name: "telegram", fits: () => true, post }, { allowances: () => [], editGapMs: 0 });
  await until(() => sent.length > 0);
  await store.commit([], false);
  expect(sent).toHaveLength(100);
  clock.advance(1000);
  await until(() => sent.length === 200);
  open();
  await outbox.idle();
  expect([sent.length, sent.lastIndexOf("first")]).toEqual([500, 249]);
});

/** Sends what is in a chat's queue, and tells `note` of each call. */
async function sendAll(store, chat, crowded, note) {
  const noting = (kind) => async (_place, sent) => String(note(kind, sent));
  const adapter = { fits: () => true, post: noting("post"), edit: noting("edit"), upload: noting("upload") };
  const pacer = new Pacer({ allowances: () => [], editGapMs: 0 }, systemClock);
  const lane = new Lane(chat, { store, adapter, pacer, clock: systemClock, counted() {} });
  while ((await lane.step(crowded)) !== undefined);
}

test("a question that waits behind its own run's files holds up no other run's question", async () => {
  const store = Store.open(newSite().config());
  onTestFinished(() => store.close());
  const [place, sent] = [{ chat: "telegram:1" }, []];
  const file = (run) => ({ place, run, card: { body: [], files: [{ name: `${run} file`, text: "Long" }] } });
  const question = (run) => ({ place, run, rank: "question", card: { body: lines(`${run} asks`) } });
  const posts = [file("a"), question("a"), file("b"), question("b"), question("c")];
  await store.commit(
    posts.map((post) => store.outbox.enqueued(post, 0)),
    false,
  );
  await sendAll(store, place.chat, false, (_, { name, body }) => sent.push(name ?? plainText(body)));
  expect(sent).toEqual(["c asks", "a file", "a asks", "b file", "b asks"]);
});

test.for([
  [false, ["edit", "post"]],
  [true, ["post", "edit"]],
])("in an outbox that is crowded (%s), a chat's calls go in the order %j", async ([crowded, expected]) => {
  const store = Store.open(newSite().config());
  onTestFinished(() => store.close());
  const [place, card, calls] = [{ chat: "telegram:1" }, { body: [{ type: "text", spans: [{ text: "Hello" }] }] }, []];
  const { outbox } = store;
  const edit = [outbox.linked("progress", place.chat, "7", 0), outbox.enqueued({ place, card, slot: "progress" }, 0)];
  await store.commit([...edit, outbox.enqueued({ place, card }, 0)], false);
  await sendAll(store, place.chat, crowded, (kind) => calls.push(kind));
  expect(calls).toEqual(expected);
});
