import type { Claim, Slot } from "../../base/fair-queue.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import type { Redact } from "../../base/redact.ts";
import type { Result } from "../../machine/events.ts";
import type { Freeze, Run, StepState } from "../../machine/state.ts";
import type { CoveredAct, Reason } from "../../machine/wait.ts";
import type { ModelReply, ModelRequest } from "../../services/models/model.ts";
import type { ProcessHooks } from "../../services/process/run.ts";
import type { System } from "../../services/readiness.ts";
import type { Takeover } from "../../services/router/takeover.ts";
import type { Tool, ToolContext } from "../../services/tools/tool.ts";
import type { Plan, PlanStep } from "../../workflow/plan.ts";
import type { SkillText } from "../../workflow/skill/skill.ts";
import type { Scope } from "../../workflow/template/index.ts";
import type { Gate, Quorum, Risk } from "../../workflow/vocabulary.ts";
import type { FileLimits } from "../file-limits.ts";

/** A tool that is called, a skill's program that is run, or a skill's instructions that an agent follows. */
export type Act =
  | { kind: "tool"; name: string; args?: JsonObject }
  | { kind: "program"; skill: SkillText }
  | { kind: "instructions"; skill: SkillText };

/** What today's rules ask of an act, beyond its plan's own gate. */
export interface Demands {
  risk?: Risk;
  /** Its risk reaches `approvals.require_for`. */
  risky?: boolean;
  /** It needs an admin, whatever its risk. */
  admin?: boolean;
  quorums: Quorum[];
  reason?: Reason;
  /** Of a program: whether it runs confined, and whether it only reads. */
  confined?: boolean;
  harmless?: boolean;
}

/** The files, folders and globs that an act names, from the workspace. A program may use `any`. */
export type Paths = readonly string[] | "any";

export interface ModelCall extends Pick<ModelRequest, "system" | "turns" | "tools" | "schema" | "onText" | "claim"> {
  /** The text that the router judges. By default, the last turn. */
  about?: string;
  /** The answer before this one could not be used, which calls for the strong model. */
  unsatisfied?: boolean;
  /** If this is too long, the caller will ask again with less. Otherwise its pictures are left out. */
  shrinks?: boolean;
}

export type Ask = (question: ModelCall) => Promise<ModelReply>;

/** One attempt at one step. */
export interface StepContext {
  system: System;
  redact: Redact;
  plan: Plan;
  run: Run;
  /** Of the step's instance in the run. */
  position: number;
  path: string;
  step: PlanStep;
  state: StepState;
  scope: Scope;
  /** The step's rendered `with` or `tool_args`. */
  args: JsonObject;
  /** One metered call to the step's model. */
  ask: Ask;
  escalation(): Takeover["escalation"] | undefined;
  /** Ends with the attempt, or with its time limit. */
  signal(): AbortSignal;
  throwIfStopped(): void;
  /** The step's place in a queue. Its time limit stands still while it waits there. */
  claim(): Claim;
  /** Leave to run a program. After a wait, the act must be checked again. */
  programSlot(): Promise<Slot>;
  /** What tools and subprocesses may reach. A process that they start is put on record, unless `onSpawn` is given. */
  tools(onSpawn?: ProcessHooks["onSpawn"], skillDirs?: ToolContext["skillDirs"]): ToolContext;
  /** An MCP tool's server is started for this, if it is not yet running. */
  openTool(name: string): Promise<Tool>;
  /** What today's rules ask of an act. Throws when it may not happen at all. */
  check(act: Act | undefined): Promise<Demands>;
  /** Throws `Unapproved` unless the right people have approved exactly this. */
  passGate(gate: Gate, subject: GateSubject): Promise<void>;
  fileLimits(): FileLimits;
  /** Must resolve before the workspace is touched. A run that shares it waits here for its turn. */
  enterWorkspace(reads: Paths): Promise<void>;
  /** Does work that may write to the workspace. */
  writing<T>(writes: Paths, work: () => Promise<T>): Promise<T>;
  /** Must resolve before a side effect that is not a subprocess. */
  acting(): Promise<void>;
  /** Puts on record that a delivery with this key is to wake the step. */
  awaiting(key: string): Promise<void>;
  /** Says how to take down the work so far, for when the step has to wait or has a side effect. */
  keep(checkpoint: () => Json): void;
  /** Makes a call that a model chose. `work` must leave its result in the checkpoint, so that it is never repeated. */
  calling(call: string, work: () => Promise<void>): Promise<void>;
}

/** A step that has checked and rendered what it can, and has had no effect yet. */
export interface Prepared {
  /** The tool, skill or kind of work, for approvers. */
  action: string;
  /** What goes on record and before approvers. By default, the rendered arguments. */
  input?: JsonObject;
  /** The folder of the skill whose files an approval binds to. */
  skillDir?: string;
  /** The folder in the workspace from which the work reads relative paths. */
  cwd?: string;
  act?: Act;
  /** The workspace files that it reads, if it uses the workspace at all. */
  reads?: Paths;
  /** It runs a program, and so needs a slot. */
  spawns?: boolean;
  /** Of a group: what its members will do. */
  members?(): Promise<Foreseen[]>;
  run(demands: Demands): Promise<Result>;
}

export interface GateSubject extends Pick<Prepared, "action" | "skillDir" | "cwd"> {
  input: JsonObject;
  occasion?: number;
  reason?: Reason;
  /** What else the approval covers. */
  covered?: Foreseen[];
}

/** An act that is still to come, with the skills whose code it may run. */
export interface Foreseen extends CoveredAct {
  skills: SkillText[];
}

export type ContextOf<Kind extends PlanStep["kind"]> = StepContext & { step: { kind: Kind } };

/** `Parts` is what this kind of step takes from the rest of Baton, if anything. */
export type Executor<Kind extends PlanStep["kind"], Parts = unknown> = (
  context: ContextOf<Kind>,
  parts: Parts,
) => Prepared | Promise<Prepared>;

export type Executors<Parts> = { [Kind in PlanStep["kind"]]: Executor<Kind, Parts> };

/** A failure that another attempt cannot mend. */
export class PermanentError extends Error {
  override name = "PermanentError";
}

/** Carries a freeze out of a step, which then waits until it is lifted. */
export class Frozen extends Error {
  override name = "Frozen";
  readonly freeze: Freeze;

  constructor(freeze: Freeze) {
    super(`Side effects are frozen: ${freeze.reason}`);
    this.freeze = freeze;
  }
}
