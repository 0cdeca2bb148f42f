/** The one way to start a run. Commands, buttons, scripts, schedules, retries and conversation all come through here. */

import { randomBytes } from "node:crypto";
import type { Clock } from "../base/clock.ts";
import { giveWay } from "../base/event-loop.ts";
import { newRunId } from "../base/hash.ts";
import { isChinese, type Language } from "../base/language.ts";
import { LIMITS } from "../base/limits.ts";
import type { Place } from "../channel/inbound.ts";
import { createRun } from "../machine/create.ts";
import { carriedOver, editedSteps, isEdited } from "../machine/edits.ts";
import { chatDir, workspaceDir } from "../machine/folders.ts";
import { createRetry } from "../machine/retry.ts";
import { isReply, type Origin, type Purpose, type Run } from "../machine/state.ts";
import { personOf } from "../machine/wait.ts";
import { Conflict } from "../store/errors.ts";
import { KEY_GUARD } from "../store/keys.ts";
import { type Loaded, RETRY_GUARD } from "../store/runs.ts";
import type { Store, Write } from "../store/store.ts";
import { checkAnswers, type GivenAnswers } from "../workflow/form/answers.ts";
import { makePlan, type Plan, replan } from "../workflow/plan.ts";
import type { Policy } from "../workflow/risk.ts";
import { NO_REQUIREMENTS } from "../workflow/skill/skill.ts";
import type { Step } from "../workflow/step.ts";
import { attachFiles, type Folders, type Incoming } from "./attach.ts";
import type { Engine } from "./engine.ts";
import type { Blocked, Caller, Clearing, Planner } from "./planner.ts";
import { WORDING } from "./wording.ts";

/** What to run. */
export type Subject =
  | { name: string }
  | ({ plan: Plan } & Extract<Purpose, { kind: "workflow" | "composed" }>)
  | Extract<Purpose, { kind: "conversation" | "composing" }>
  /** A retry gets today's gates, unless it is given its `plan`. With `current` it takes the workflow's file as that is now. */
  | { retry: Loaded; plan?: Plan; current?: boolean };

export interface Launch extends Clearing {
  subject: Subject;
  caller: Caller;
  /** By default the caller's chat. A retry keeps its place, its language, its request and its files. */
  place?: Place;
  language?: Language;
  request?: string;
  files?: readonly Incoming[];
  schedule?: string;
  answers?: GivenAnswers;
  since?: Origin["since"];
  /** Its cause comes from a backup, so its side effects may already have happened. */
  restored?: boolean;
  /** Only one run is ever started with a key. `digest` stands for the request, to tell a repeat from a mistake. */
  key?: { name: string; digest?: string };
  /** Writes that commit with the run, such as marking its message as handled. */
  extraWrites?(run: Run): Write[];
}

/** The names under which runs that reply to a message are listed. */
export const REPLY_NAMES = { conversation: "conversation", composing: "compose" } as const;

interface Parts {
  planner: Planner;
  engine: Engine;
  store: Store;
  clock: Clock;
  /** How many steps wait in this process's queues. */
  queued(): number;
  config: Folders & { cwd: string; language: Language };
}

export class Launcher {
  readonly #parts: Parts;
  readonly #replyPlans: Record<keyof typeof REPLY_NAMES, Plan>;

  constructor(parts: Parts) {
    const { policy } = parts.planner;
    this.#parts = parts;
    this.#replyPlans = {
      conversation: replyPlan(REPLY_NAMES.conversation, "converse", policy),
      composing: replyPlan(REPLY_NAMES.composing, "compose", policy),
    };
  }

  /** Checks the key, the caller's rights and what the run needs, and then stores the run and starts it. */
  async start(launch: Launch): Promise<Planned | Blocked> {
    const { engine, store } = this.#parts;
    const { key, caller } = launch;
    const made = await this.preview(launch);
    if ("code" in made) {
      if (made.code === "barred") {
        const entry = { type: "refused", by: caller.actor, subject: made.name, detail: "launch" } as const;
        await store.commit([store.audit.noted(entry, this.#parts.clock.now(), caller.chat)], false);
      }
      return made;
    }
    const { plan, run } = made;
    const claim = key ? [store.keys.used(key.name, { runId: run.id, digest: key.digest ?? "" })] : [];
    try {
      const start = { type: "start", by: personOf(caller.actor), restored: launch.restored } as const;
      await engine.launch(plan, run, start, [...(launch.extraWrites?.(run) ?? []), ...claim]);
      return made;
    } catch (error) {
      // Someone else was first with this key, or with this retry.
      const lost = error instanceof Conflict && [KEY_GUARD, RETRY_GUARD].includes(error.write);
      const why = lost ? await this.preview({ ...launch, files: [] }) : undefined;
      if (why && "code" in why) return why;
      throw error;
    }
  }

  /** The run that `start` would store. Apart from fetching its files, this changes nothing. */
  async preview(launch: Launch): Promise<Planned | Blocked> {
    const { planner, store } = this.#parts;
    const { subject, caller, key } = launch;
    const used = key && (await store.keys.get(key.name));
    if (used) return { code: "repeated", run: used.runId, same: used.digest === (key.digest ?? "") };
    if (this.#parts.queued() >= LIMITS.queuedSteps) return { code: "busy" };
    if ("retry" in subject) return this.#retry(subject, launch);
    if ("name" in subject) {
      const plan = await planner.clear(subject.name, await planner.catalog(caller), caller, launch);
      // Planning a large workflow takes long, and so does storing its run.
      await giveWay();
      return this.#create(plan, { kind: "workflow" }, launch);
    }
    if (!("plan" in subject)) return this.#create(this.#replyPlans[subject.kind], subject, launch);
    const { plan, ...purpose } = subject;
    return this.#create(planner.clearPlan(plan, caller, launch), purpose, launch);
  }

  /** Whether a run's workflow, or a skill's file that it uses, is no longer as the run had it. */
  async isOutdated(loaded: Loaded, caller: Caller): Promise<boolean> {
    if (loaded.run.origin.kind !== "workflow") return false;
    const { planner } = this.#parts;
    const current = await planner.currentPlan(loaded, caller);
    return "code" in current || isEdited(replan(loaded.plan, planner.policy), current);
  }

  async #retry(subject: Extract<Subject, { retry: Loaded }>, launch: Launch): Promise<Planned | Blocked> {
    const { planner, store, clock } = this.#parts;
    const [{ retry }, { caller }] = [subject, launch];
    const kept = subject.plan ?? replan(retry.plan, planner.policy);
    const current = subject.current && retry.run.origin.kind === "workflow";
    const wanted = current ? await planner.currentPlan(retry, caller) : kept;
    if ("code" in wanted) return wanted;
    const plan = planner.clearRetry({ ...retry, plan: wanted }, await store.runs.retryOf(retry.run.id), caller, launch);
    if ("code" in plan) return plan;
    const whole = await store.runs.steps.filled(retry.run);
    const earlier = current ? carriedOver(kept, whole, plan, WORDING.earlierEffect("renamed", whole.id)) : whole;
    const start = { id: newRunId(), by: caller.actor, edited: current ? editedSteps(kept, plan) : undefined };
    return { plan, run: createRetry(plan, earlier, start, { now: clock.now(), words: WORDING }) };
  }

  async #create(plan: Plan | Blocked, purpose: Purpose, launch: Launch): Promise<Planned | Blocked> {
    if ("code" in plan) return plan;
    const { planner, clock, config } = this.#parts;
    const { caller, place = { chat: caller.chat }, request = "", schedule, onBehalfOf, since } = launch;
    const { answers, faults = [] } = launch.answers ? checkAnswers(plan.steps, launch.answers) : {};
    if (faults.length > 0) return { code: "answers", name: plan.name, faults };
    const id = newRunId();
    // All the replies in a chat share one workspace.
    const reply = isReply(purpose);
    const configured = planner.workspaceFor(reply ? undefined : plan.name, place.chat, caller.access);
    const origin: Origin = {
      ...purpose,
      place,
      language: launch.language ?? (isChinese(request) ? "zh" : config.language),
      requester: personOf(caller.actor),
      family: id,
      workspace: configured ?? (reply ? chatDir(config.home, place.chat) : workspaceDir(config.home, id)),
      projectDir: configured ?? config.cwd,
      schedule,
      onBehalfOf,
      answers,
      since,
    };
    const files = await attachFiles(launch.files ?? [], origin, config);
    const metaRunId = `run-${randomBytes(12).toString("hex")}`;
    return { plan, run: createRun(plan, { id, origin, request, files, metaRunId }, clock.now()) };
  }
}

export interface Planned {
  plan: Plan;
  run: Run;
}

/** A reply is a run of one step. So it has a run's gates, budgets and record, and survives a crash as a run does. */
function replyPlan(name: string, kind: "converse" | "compose", policy: Policy): Plan {
  const label = { en: "Reply", zh: "回复" };
  const step: Step = {
    id: "reply",
    kind,
    label,
    dependsOn: [],
    args: {},
    skill: "",
    route: [],
    attempts: 1,
    idempotent: false,
  };
  const workflow = { steps: [step], finalText: { mode: "raw" } as const };
  return makePlan(
    { name, dir: "", body: "", requires: NO_REQUIREMENTS, capabilities: [], workflow },
    new Map(),
    policy,
  );
}
