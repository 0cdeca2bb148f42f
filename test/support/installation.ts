/** The real planner, engine, store and executors in the test's process, with a scripted model and a manual clock. */

import { onTestFinished } from "vitest";
import { App } from "../../src/app/app.ts";
import { runJson } from "../../src/app/json/run.ts";
import { OPERATOR, TERMINAL } from "../../src/channel/operators.ts";
import { needsWorker } from "../../src/machine/state.ts";
import { isOpen } from "../../src/machine/wait.ts";
import { ManualClock } from "../fakes/clock.ts";
import { startModel } from "../fakes/model.ts";
import { Site, until } from "./site.ts";

/** The configuration is read on first use, so a test may change `site` until then. */
export async function install(settings = {}, script = undefined) {
  const model = await startModel(script);
  const site = new Site({ ...settings, models: { ...model.settings(), ...settings.models } });
  const clock = new ManualClock();
  const printed = [];
  let opened;
  const app = () =>
    (opened ??= new App(site.config(), {
      works: true,
      unheard: TERMINAL.chat,
      clock,
      writeLog() {},
      print: (text) => printed.push(text),
    }));
  onTestFinished(async () => {
    await opened?.stop();
    await model.close();
    await site.close();
  });

  async function caller() {
    const access = await app().access.current();
    return { access, actor: access.actor(OPERATOR), chat: TERMINAL.chat };
  }

  /** The plan, or why it cannot start. */
  async function clear(name) {
    const { planner } = app();
    return planner.clear(name, await planner.skills.read(), await caller());
  }

  async function look(id) {
    const loaded = await app().store.runs.load(id);
    const json = await runJson(app().store, loaded);
    return {
      ...json,
      step: Object.fromEntries(json.steps.map((step) => [step.id, step])),
      open: loaded.run.waits.filter(isOpen),
      workspace: loaded.run.origin.workspace,
    };
  }

  /** Once the run has ended, asks someone, sleeps or queues. */
  const settled = (id) =>
    until(async () => {
      const { run } = await app().engine.load(id);
      if (run.status !== "running") await app().engine.idle();
      return !needsWorker(run) && (run.lock?.held || run.lock?.behind || !run.lock) && look(id);
    });

  async function start(name, request = "", attached = {}) {
    const files = Object.entries(attached).map(([name, bytes]) => ({ name, read: async () => Buffer.from(bytes) }));
    const launch = { subject: { name }, caller: await caller(), request, files, language: "en" };
    const started = await app().launcher.start(launch);
    if ("code" in started) throw new Error(`Cannot start: ${JSON.stringify(started)}`);
    return started.run.id;
  }

  /** The operator's decision on the run's first open wait. */
  async function decide(run, decision) {
    await app().engine.send(run.id, { wait: run.open[0].number, by: (await caller()).actor, ...decision });
    return settled(run.id);
  }

  const run = async (...launch) => settled(await start(...launch));

  return {
    site,
    model,
    clock,
    app,
    printed,
    look,
    settled,
    clear,
    start,
    run,
    decide,
    /** Writes a workflow and runs it until it ends or waits. */
    play(steps, keys = {}, request = "") {
      site.workflow("flow", steps, keys);
      return run("flow", request);
    },
    settle: (run, choice) => decide(run, { type: "settle", choice }),
    async cancel({ id }) {
      await app().engine.send(id, { type: "cancel", by: (await caller()).actor });
      return settled(id);
    },
    async retry({ id }) {
      const started = await app().launcher.start({
        subject: { retry: await app().engine.load(id) },
        caller: await caller(),
      });
      return settled(started.run.id);
    },
    approve: (run) => decide(run, { type: "vote", choice: "approve" }),
    answer: (run, values) =>
      decide(run, { type: "answer", move: { kind: "fill", entries: Object.entries(values), whole: true } }),
    /** Moves the clock on, a second at a time, until the run ends or waits. */
    fastForward: (id, stride = 1000) =>
      until(async () => {
        const now = await look(id);
        if (now.status !== "running") return now;
        clock.advance(stride);
      }),
  };
}

export const tool = (id, name, tool_args, more = {}) => ({ id, kind: "tool_call", tool: name, tool_args, ...more });

/** A model that gives these replies in turn, and then repeats the last. */
export function inTurn(...replies) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}
