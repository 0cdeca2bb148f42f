// The built product with no chat attached. The jobs that it shares with ../langgraph/worker.mjs are done the same way.

import { createHmac, randomUUID } from "node:crypto";
import { App } from "../../dist/src/app/app.js";
import { loadConfig } from "../../dist/src/app/config/load.js";
import { OPERATOR, TERMINAL } from "../../dist/src/channel/operators.js";
import { expectSteps, newRequest, serve, timeAll } from "./job.mjs";

// Only a gateway lets go of a run that sleeps or waits for an event.
const asGateway = ["sleep", "listen", "deliver"].includes(process.argv[2]) && { service: true, writeLog() {} };
const config = loadConfig({ cwd: process.cwd(), env: process.env });
const app = new App(config, { works: true, unheard: TERMINAL.chat, ...asGateway });
const { planner, launcher, engine } = app;
const access = await app.access.current();
const caller = { access, actor: access.actor(OPERATOR), chat: TERMINAL.chat };
const catalog = await planner.skills.read();
// Deadlines and dead owners are looked for all the while, as in a gateway.
await app.lookAfter({ leads: () => true });

const followers = new Map();
engine.watch(({ run, owner }) => owner === null && followers.get(run.id)?.(run));

/** What `baton run` passes with a decision, and what makes its commit durable. */
const durably = () => [];

/** `act` is given the function to tell which run it is about. */
async function follow(act, status, steps) {
  const run = await new Promise((resolve, reject) => act((id) => followers.set(id, resolve)).catch(reject));
  followers.delete(run.id);
  if (run.status !== status) throw new Error(`A run is ${run.status}, not ${status}: ${run.ending?.reason}`);
  expectSteps(
    run.steps.map(({ output }) => output),
    steps,
  );
  return run.id;
}

function start(name, status, steps) {
  const subject = { kind: "workflow", plan: planner.plan(catalog.get(name), catalog) };
  const launch = async (about) => {
    const extraWrites = ({ id }) => about(id) && [];
    const started = await launcher.start({ subject, caller, request: newRequest(), extraWrites });
    if ("code" in started) throw new Error(`${name} cannot start: ${JSON.stringify(started)}`);
  };
  return follow(launch, status, steps);
}

function approve(id) {
  const vote = { type: "vote", wait: 0, by: caller.actor, choice: "approve" };
  return follow((about) => about(id) && engine.send(id, vote, durably), "ok", 2);
}

/** Gives the function that takes a signed delivery about a run from its arrival until it has been handled. */
async function webhook() {
  const { dispatchDeliveries } = await import("../../dist/src/features/webhooks/dispatch.js");
  const { webhookRoutes } = await import("../../dist/src/features/webhooks/receive.js");
  const hooks = webhookRoutes(app.config.webhooks, app);
  return async (run) => {
    const body = JSON.stringify({ run, text: newRequest() });
    const signature = createHmac("sha256", app.config.webhooks.ci.secret).update(body).digest("hex");
    const headers = { "x-github-delivery": randomUUID(), "x-hub-signature-256": `sha256=${signature}` };
    const { status } = await hooks.request("/ci", { method: "POST", headers, body });
    if (status !== 202) throw new Error(`A delivery got status ${status}.`);
    await dispatchDeliveries(app, () => true);
  };
}

const withMemory = (timing) => ({ ...timing, rss: process.memoryUsage.rss() });

await serve({
  async chain({ steps, runs, atOnce, untimed }) {
    await timeAll(untimed, 1, () => start("chain", "ok", steps));
    return withMemory(await timeAll(runs, atOnce, () => start("chain", "ok", steps)));
  },
  /** Runs of the two workflows take turns, so that both meet the same machine. The first of each is not timed. */
  async twins({ runs }) {
    const times = { confined: [], free: [] };
    for (let i = 0; i <= runs; i++)
      for (const name of Object.keys(times)) times[name].push((await timeAll(1, 1, () => start(name, "ok", 0))).ms);
    return { confined: times.confined.slice(1), free: times.free.slice(1) };
  },
  pause: async ({ runs, atOnce }) => withMemory(await timeAll(runs, atOnce, () => start("gated", "awaiting_user", 1))),
  sleep: async ({ runs, atOnce }) => ({ ms: (await timeAll(runs, atOnce, () => start("sleepy", "running", 1))).ms }),
  resume: async ({ ids }) => withMemory(await timeAll(ids.length, 1, (i) => approve(ids[i]))),
  listen: async ({ runs }) => withMemory(await timeAll(runs, 500, () => start("listening", "running", 0))),
  /** A new run takes the place of each one that ends, so that as many wait all the while. */
  async deliver({ ids }) {
    const deliver = await webhook();
    const result = { ending: [], unwanted: [], replacements: [] };
    for (const id of ids) {
      result.ending.push((await timeAll(1, 1, () => follow((about) => about(id) && deliver(id), "ok", 0))).ms);
      result.replacements.push(await start("listening", "running", 0));
      result.unwanted.push((await timeAll(1, 1, () => deliver("nobody"))).ms);
    }
    return result;
  },
  async history({ steps, runs, waitingEvery }) {
    const one = (i) => (i % waitingEvery === 0 ? start("gated", "awaiting_user", 1) : start("chain", "ok", steps));
    const { ms } = await timeAll(runs, 500, one);
    const stored = (await app.store.runs.counts()).reduce((sum, { count }) => sum + count, 0);
    if (stored !== runs) throw new Error(`${stored} runs are stored, not ${runs}.`);
    return { ms };
  },
});
await app.stop();
