/** One run of a workflow under test, in a sandbox. */

import { setTimeout as pause } from "node:timers/promises";
import { at } from "../../base/lists.ts";
import { isOutsider } from "../../channel/operators.ts";
import type { Blocked } from "../../engine/planner.ts";
import type { Refusal, RunEvent } from "../../machine/events.ts";
import { pathAt } from "../../machine/instances.ts";
import { needsWorker, nextDue, type Run, runningIn } from "../../machine/state.ts";
import type { Actor } from "../../machine/wait.ts";
import type { Need } from "../../services/readiness.ts";
import { HANDED_OVER, type Loaded } from "../../store/runs.ts";
import type { Plan } from "../../workflow/plan.ts";
import { TestClock } from "./clock.ts";
import type { OpenSandbox, Running, Sandbox } from "./sandbox.ts";
import type { TestCase } from "./schema.ts";
import { ScriptedSteps } from "./scripted-steps.ts";

const PLACE = { chat: "terminal:test" };
/** What a file can get wrong. A missing program or key is this machine's matter, and no test needs one. */
const FAULTS: Need["kind"][] = ["skill", "entrypoint", "tool", "group", "people"];
const MOST_CRASHES = 20;
const MOST_POLLS = 5000;

export class TestHarness {
  readonly plan: Plan;
  readonly scripted: ScriptedSteps;
  readonly #clock = new TestClock();
  readonly #sandbox: Sandbox;
  #app: Running;
  #runId = "";

  /** `people` gives each person's groups. */
  constructor(plan: Plan, openSandbox: OpenSandbox, { people, steps }: Pick<TestCase, "people" | "steps">) {
    const members = (group: string) =>
      Object.keys(people).flatMap((name) => (people[name]?.includes(group) ? idOf(name) : []));
    const groups = Object.fromEntries(
      Object.values(people).flatMap((names) => names.map((group) => [group, members(group)])),
    );
    // A scripted step makes no file unless the test says so, and that is no fault of the workflow's.
    const writes = Object.values(steps).some((results) => results.some(({ files, real }) => files || real));
    this.plan = plan.contract && !writes ? { ...plan, contract: { ...plan.contract, artifacts: [] } } : plan;
    this.scripted = new ScriptedSteps(steps);
    const prepare = this.scripted.prepare.bind(this.scripted);
    this.#sandbox = openSandbox({ groups, chat: PLACE.chat, clock: this.#clock, prepare });
    this.#app = this.#sandbox.open();
  }

  async actor(name: string): Promise<Actor> {
    return (await this.#app.access.current()).actor({ id: idOf(name), name });
  }

  /** Returns what keeps the run from starting, if anything does. */
  async launch({ by, request, files }: Pick<TestCase, "by" | "request" | "files">): Promise<Need[]> {
    const started = await this.#app.launcher.start({
      subject: { kind: "workflow", plan: this.plan },
      caller: await this.#caller(await this.actor(by)),
      request,
      files: Object.entries(files).map(([name, content]) => ({ name, read: async () => Buffer.from(content) })),
      only: FAULTS,
    });
    if ("needs" in started) return started.needs;
    if ("code" in started) throw new Error(`The run could not start (${started.code}).`);
    this.#runId = started.run.id;
    await this.#settle();
    return [];
  }

  /** Starts a retry of the run, which the test follows from then on. Returns why it may not, if so. */
  async retry(by: Actor): Promise<Blocked["code"] | undefined> {
    const started = await this.#app.launcher.start({
      subject: { retry: await this.#load(), plan: this.plan },
      caller: await this.#caller(by),
      only: FAULTS,
    });
    if ("code" in started) return started.code;
    this.#runId = started.run.id;
    await this.#settle();
    return undefined;
  }

  async run(): Promise<Run> {
    return (await this.#load()).run;
  }

  /** Resolves when the run has done all that follows from the event, short of sleeping. */
  async send(event: RunEvent): Promise<Refusal | undefined> {
    const change = await this.#app.engine.send(this.#runId, event);
    await this.#settle();
    return change?.refusal;
  }

  /** Lets sleeps and polls pass until the run is as `wanted`, or has none left. Returns whether it is. */
  async runOn(wanted = (_run: Run) => false, limit = Infinity): Promise<boolean> {
    for (;;) {
      const run = await this.run();
      if (wanted(run)) return true;
      const due = nextDue(run);
      if (due === undefined || due > limit) return false;
      const endless = run.active.find((position) => (at(run.steps, position).failures ?? 0) > MOST_POLLS);
      if (endless !== undefined)
        throw new Error(
          `Step ${pathAt(run, endless)} has been tried ${MOST_POLLS} times. Script a result that meets its \`until\`.`,
        );
      this.#clock.moveTo(due);
      await this.send({ type: "tick" });
    }
  }

  async wait(ms: number): Promise<void> {
    const end = this.#clock.now() + ms;
    await this.runOn(undefined, end);
    this.#clock.moveTo(end);
    await this.send({ type: "tick" });
  }

  /** All that was in memory is lost, and the run is taken up from the database. */
  async crash(): Promise<void> {
    await this.#restart();
    await this.send({ type: "tick" });
  }

  async close(): Promise<void> {
    await this.#app.stop();
    this.#sandbox.remove();
  }

  async #caller(actor: Actor) {
    return { access: await this.#app.access.current(), actor, chat: PLACE.chat };
  }

  async #load(): Promise<Loaded> {
    const loaded = await this.#app.engine.load(this.#runId);
    if (!loaded) throw new Error("The run has not been launched.");
    return { ...loaded, run: await this.#app.store.runs.steps.filled(loaded.run) };
  }

  async #restart(): Promise<void> {
    await this.#app.stop();
    this.#app = this.#sandbox.open();
    await this.#app.engine.adopt(this.#runId, HANDED_OVER);
  }

  /**
   * Goes on until the run has ended, asks someone or sleeps. Its lock is always free, and the pause before another attempt
   * is skipped. A scripted crash waits until the other steps are done, so that a test always goes the same way.
   */
  async #settle(): Promise<void> {
    const crashes = new Map<number, number>();
    for (;;) {
      const { engine } = this.#app;
      await Promise.race([engine.idle(), pause(2)]);
      const run = await this.run();
      const running = runningIn(run);
      if (running.length > 0 && running.length === this.scripted.crashing) {
        for (const position of running) crashes.set(position, (crashes.get(position) ?? 0) + 1);
        if (Math.max(...crashes.values()) > MOST_CRASHES)
          throw new Error("A step crashes every time. Script a second result for it.");
        await this.#restart();
      } else if (needsWorker(run)) await pause(1);
      else if (run.lock && !run.lock.held) await engine.send(run.id, { type: "queue" });
      else if (run.active.some((position) => at(run.steps, position).pause === "backoff")) {
        this.#clock.moveTo(nextDue(run) ?? 0);
        await engine.send(run.id, { type: "tick" });
      } else return;
    }
  }
}

const idOf = (name: string) => (isOutsider(name) ? name : `terminal:person-${name}`);
