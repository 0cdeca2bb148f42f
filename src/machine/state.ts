/** A run's state. It is never changed in place: `advance` returns a new one that shares what stayed the same. */

import type { Json, JsonObject } from "../base/json.ts";
import type { Language } from "../base/language.ts";
import type { Person, Place } from "../channel/inbound.ts";
import type { Entries } from "../workflow/form/reply.ts";
import type { Inputs } from "../workflow/inputs.ts";
import type { Risk } from "../workflow/vocabulary.ts";
import type { Instance } from "./instances.ts";
import type { Artifact, Passed, Wait } from "./wait.ts";

export const RUN_STATUSES = ["running", "awaiting_user", "ok", "failed", "cancelled", "rejected", "expired"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const STEP_STATUSES = [
  "not_run",
  "running",
  "waiting",
  "ok",
  "skipped",
  "failed",
  "substituted",
  "cancelled",
  "in_doubt",
  "undone",
] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

/** Plain JSON: it is stored, and used after a crash. */
export interface ProcessGroup {
  pid: number;
  /** Opaque. It holds the token in the processes' environment and the leader's birth. */
  mark: string;
}

/** What a `waiting` step waits for, when that is not a person. Meanwhile it holds no process and no parallel slot. */
export type Pause = "backoff" | "sleep" | "poll" | "lock" | "delivery" | "event" | "freeze" | "items";

/** The positions that one opening of a group took up: `count` items, each with an instance of every member. */
export interface InstanceBlock {
  first: number;
  count: number;
}

export interface StepState {
  status: StepStatus;
  /** Rises with every start, and is carried by every result, so that a stale worker cannot overwrite a newer one. */
  attempt: number;
  /** Failed attempts, counted against `retry`. */
  failures?: number;
  pause?: Pause;
  /** When time next does something to it. */
  dueAt?: number;
  /** While it is running: it waits for its turn at a program or a model. */
  queued?: true;
  /** What else can wake it: the key of an event, or `FREEZE`. */
  awaits?: string;
  /** The first delivery that has come with that key. */
  delivery?: number;
  /** Why it is frozen. */
  freeze?: Freeze;
  /** When its `until` runs out. */
  deadline?: number;
  /** Of a group that has opened: its items, each as JSON text. */
  items?: string[];
  /** Of a group. The last holds its `items`, and earlier ones were left behind by a redo or by a retry with another list. */
  blocks?: InstanceBlock[];
  /** Of a form inside a group. */
  answers?: Answers;
  /** The key of the lock that it took. */
  lockKey?: string;
  /** The skill that routing chose. It is set once `when` has let the step through. */
  skill?: string;
  input?: JsonObject;
  output?: string;
  /** It has ended and is large, so it was loaded without its input, and with a placeholder for a long output. Not stored. */
  unloaded?: true;
  files?: Artifact[];
  error?: string;
  /** What this installation lacks, such as a model, when the step failed only for that. */
  lacking?: readonly object[];
  startedAt?: number;
  endedAt?: number;
  /** The run's version when the output was set. */
  endedIn?: number;
  /** A side effect that must not be repeated has begun. Recorded before it does. */
  acted?: true;
  /** An agent's side effects that are over and done with. Its checkpoint covers them, but a retry has none. */
  hadEffects?: true;
  /** The run's version when its side effect began. Undo goes by this, newest first. */
  began?: number;
  /** The earlier run in which its side effect began. Its undo reads that run's id and start, as the step did. */
  beganIn?: Pick<Run, "id" | "createdAt">;
  /** What its undo would run, as that stood when the step began. */
  undoTerms?: UndoTerms;
  /** Files that its group's approval binds and that it has changed, each with its new hash. */
  wrote?: Record<string, string>;
  /** How often earlier runs have done it and then undone it, or had it done anew. */
  round?: number;
  /** A person marked it done, so its result is not known. */
  marked?: true;
  process?: ProcessGroup;
  /** The tool call that is the side effect, if a model chose it. */
  call?: string;
  /** The hash of the content that people approved. */
  approved?: string;
  /** Of a reused step: the gate that it passed in the earlier run, and whose votes did that. */
  passed?: Passed;
  /** Where an agent stood at its last wait or side effect. */
  checkpoint?: Json;
  /** Taken over from the run that this one retries. */
  reused?: true;
  /** Of a reused step that has to wait its turn, and perhaps to pass its gate again, before it has this `status`. */
  replay?: { status: StepStatus; gate: boolean };
  /** Why an earlier run or a restore left this step's effect unknown. A person must decide before it runs again. */
  doubt?: string;
}

export type Answers = Inputs["collected"][string];

/** An admin holds the side effects of the workflows whose names match. */
export interface Freeze {
  pattern: string;
  reason: string;
  by: Person;
  at: number;
}

export const FREEZE = "freeze";

export interface UndoTerms {
  /** The hash of a skill's files. */
  code: string;
  risk: Risk;
}

/** A run's one lock. Until it is `held`, the run is in the queue for it. */
export interface RunLock {
  key: string;
  held?: true;
  /** A retry that reuses the locked step starts nothing before it has the lock. */
  first?: true;
  /** The run that holds it, and how many are ahead, that one included. */
  behind?: { run: string; title: string; requester: Person; ahead: number };
}

/** The message that a turn of conversation answers. */
export interface Talk {
  /** As the model is told it: with its sender, what it replies to, and its files. */
  message: string;
  direct?: true;
  /** The skill that the person called for. */
  skill?: string;
  /** The workflows that their own words point to, which the model may start. */
  workflows?: string[];
}

/** What a run is for. */
export type Purpose =
  | { kind: "workflow" }
  /** A plan that a model wrote, and that is stored as this draft. */
  | { kind: "composed"; draft: string }
  | { kind: "conversation"; talk: Talk }
  | { kind: "composing" };

/**
 * A `reply` answers one message: it has no progress card, cannot be retried, and is left out of lists and alerts. What an
 * `improvised` run does was chosen by a model or a member, and not by whoever installs workflows.
 */
export const RUN_KINDS: Record<Purpose["kind"], { reply: boolean; improvised: boolean }> = {
  workflow: { reply: false, improvised: false },
  composed: { reply: false, improvised: true },
  conversation: { reply: true, improvised: true },
  composing: { reply: true, improvised: true },
};

export const isReply = ({ kind }: Purpose) => RUN_KINDS[kind].reply;

/** What is fixed when a run starts. */
export type Origin = Purpose & {
  place: Place;
  requester: Person;
  /** The language of its cards. */
  language: Language;
  workspace: string;
  projectDir: string;
  /** The id of the first run in a chain of retries. They share one folder. */
  family: string;
  retryOf?: string;
  retriedBy?: Person;
  schedule?: string;
  /** The person whom a script or a webhook says that it acts for. That grants nothing, and `exclude_requester` excludes them. */
  onBehalfOf?: Person;
  /** What was given in advance for the requester's forms, by the id of their step. */
  answers?: Record<string, Entries>;
  /** Events count from this moment, and after this delivery. Absent when that is the start of this very run. */
  since?: { at: number; delivery?: number };
};

/** Why a run does not end as `ok`. It is set at once, but a side effect under way may still finish. */
export interface Ending {
  status: "failed" | "cancelled" | "rejected" | "expired";
  at: number;
  step?: string;
  by?: Person;
  reason?: string;
  /** The ids of finished steps that a retry runs again, with all that follows them. */
  redo?: string[];
}

export interface Run {
  id: string;
  name: string;
  planHash: string;
  /** Rises with every change. Every write is guarded by it. */
  version: number;
  status: RunStatus;
  origin: Origin;
  inputs: Inputs;
  /** The workflow's `title`, once that can be rendered. */
  title?: string;
  /** By position: first the workflow's own steps, and then a block for each group that has opened. */
  steps: readonly StepState[];
  /** By number, open and closed alike. */
  waits: readonly Wait[];
  ending?: Ending;
  /** Absent while its steps go forward. After them the result may have to be written, and then steps may be undone. */
  phase?: "result" | "undo";
  lock?: RunLock;
  finalText: string;
  /** How often its process has died since a step last ended. */
  crashes: number;
  /** Its budget, once an admin has raised it. */
  budgetUsd?: number;
  createdAt: number;
  updatedAt: number;
  // The rest is derived from `steps`, and is not stored.
  /** By position, which step of the plan each state belongs to. */
  instances: readonly Instance[];
  /** The steps that could start. */
  ready: readonly number[];
  /** Those that have started and not ended. */
  active: readonly number[];
  /** For each open group, the next item to start, and how many have not finished. */
  progress: Readonly<Record<number, { next: number; left: number }>>;
}

export type StoredRun = Omit<Run, "instances" | "ready" | "active" | "progress">;

export const NOT_RUN: StepState = { status: "not_run", attempt: 0 };

/** Of a step with nothing under way outside Baton. */
export const AT_REST = { acted: undefined, process: undefined, call: undefined, queued: undefined };
/** Of a step that waits for nothing. */
export const AWAKE = { pause: undefined, dueAt: undefined, awaits: undefined, freeze: undefined };

export function hasEnded({ status }: Pick<Run, "status">): boolean {
  return status !== "running" && status !== "awaiting_user";
}

/** Whether a step's dependents may go on. */
export function isResolved({ status }: StepState): boolean {
  return status === "ok" || status === "skipped" || status === "substituted";
}

export const isActive = ({ status }: StepState) => status === "running" || status === "waiting";

export const isQueued = ({ status, queued }: StepState) => status === "running" && queued === true;

export const runningIn = (run: Run) => run.active.filter((position) => run.steps[position]?.status === "running");

/** Whether some process must be at work on it. A run that only sleeps or queues is `running`, and needs none. */
export const needsWorker = (run: Run) =>
  run.phase === "result" || run.active.some((position) => run.steps[position]?.status === "running");

/** The steps that will go on by themselves. An open group only waits for its members. */
export const pausedIn = (run: Run) =>
  run.active.filter((position) => (run.steps[position]?.pause ?? "items") !== "items");

/** When time next does something to one of its steps. */
export function nextDue(run: Run): number | undefined {
  const first = run.active.reduce((least, position) => Math.min(least, run.steps[position]?.dueAt ?? least), Infinity);
  return first === Infinity ? undefined : first;
}

/** People and scripts see a step that waits for anything but a person as still under way. */
export const shownStatus = ({ status, pause }: StepState): StepStatus => (pause === undefined ? status : "running");

export const titleOf = ({ title, name }: Pick<Run, "title" | "name">) => title ?? name;
