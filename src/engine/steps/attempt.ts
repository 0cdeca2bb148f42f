/** What every attempt at a step goes through, whatever its kind: rendering, the gate, the time limit. */

import { SECOND } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Claim, FairQueue, Slot } from "../../base/fair-queue.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { LIMITS, megabytes } from "../../base/limits.ts";
import { at } from "../../base/lists.ts";
import { merged, patched } from "../../base/merged.ts";
import type { Redact } from "../../base/redact.ts";
import { clip } from "../../base/text.ts";
import type { Result } from "../../machine/events.ts";
import { isShared } from "../../machine/folders.ts";
import { pathAt, stepAt } from "../../machine/instances.ts";
import { scopeOf, templateFault } from "../../machine/scope.ts";
import type { ProcessGroup, Run, UndoTerms } from "../../machine/state.ts";
import { NotLoaded } from "../../machine/unloaded.ts";
import { BudgetSpent } from "../../services/models/meter.ts";
import { TimedOut, TooMuchOutput } from "../../services/process/run.ts";
import { rendering } from "../../services/threads/templates.ts";
import { builtinTools } from "../../services/tools/builtin.ts";
import { NoAnswer } from "../../services/tools/http-request.ts";
import type { McpServers } from "../../services/tools/mcp/servers.ts";
import { StoreError } from "../../store/errors.ts";
import { hasSideEffects, type PlanStep, skillsIn } from "../../workflow/plan.ts";
import { renderArguments } from "../../workflow/step.ts";
import { UndefinedError } from "../../workflow/template/errors.ts";
import { type Scope, TemplateError } from "../../workflow/template/index.ts";
import { isMcpName } from "../../workflow/tools.ts";
import { hasStagedFiles } from "../attach.ts";
import type { FileLimits } from "../file-limits.ts";
import { claimOf, type StepJob } from "../job.ts";
import { admit, goesStraightOn } from "./admission.ts";
import { type Act, type Demands, Frozen, PermanentError, type Prepared, type StepContext } from "./context.ts";
import { Deadline } from "./deadline.ts";
import { foreseenInput } from "./foresee.ts";
import { type GateParts, passGate, Unapproved } from "./gate.ts";
import { watchingBound } from "./group-approval.ts";
import { Lacking } from "./lacks.ts";
import { ModelSession, type SessionParts } from "./model-session.ts";
import type { NotifyParts } from "./notify.ts";
import { maskFor, redactorFor, withoutQuote } from "./secrets.ts";
import { StepTools, type ToolParts } from "./tool-context.ts";
import { lacksResult, undoChanged } from "./undo.ts";
import { unseenNotice } from "./unseen.ts";
import type { WorkspaceLeases } from "./workspace-leases.ts";

export interface AttemptParts extends SessionParts, ToolParts, GateParts, Pick<NotifyParts, "heard" | "print"> {
  /** The executor of the step's kind. */
  prepare(context: StepContext): Prepared | Promise<Prepared>;
  check(act: Act | undefined, context: StepContext): Promise<Demands>;
  fileLimits(run: Run): FileLimits;
  leases: WorkspaceLeases;
  mcp: McpServers;
  programs: FairQueue;
}

const LONGEST_ERROR = 4000;
/** A shorter wait in a queue is not worth an edit of the card. */
const SHOWN_AS_QUEUED_AFTER = SECOND;

export function performStep(job: StepJob, parts: AttemptParts): Promise<Result> {
  return new Attempt(job, parts).result();
}

/** The question behind an error that is no failure, but a pause. */
export function asksSomeone(error: unknown): (Unapproved | BudgetSpent)["question"] | undefined {
  return error instanceof Unapproved || error instanceof BudgetSpent ? error.question : undefined;
}

function causeOf(error: unknown): Extract<Result, { type: "failed" }>["cause"] {
  if (error instanceof StoreError) return "outage";
  if (error instanceof TimedOut || error instanceof TooMuchOutput || error instanceof NoAnswer) return "timeout";
  return error instanceof PermanentError || error instanceof TemplateError ? "final" : "plain";
}

class Attempt {
  #job: StepJob;
  readonly #parts: AttemptParts;
  #step: PlanStep;
  /** Set while a time limit runs. */
  #timed: AbortSignal | undefined;
  #deadline: Deadline | undefined;
  #slot: Slot | undefined;
  #input: JsonObject | undefined;
  #checkpoint: (() => Json) | undefined;
  #session: ModelSession | undefined;
  #call: string | undefined;
  #limits: FileLimits | undefined;
  #acted = false;
  #risen: true | undefined;
  #undoTerms: UndoTerms | undefined;
  #wrote: Record<string, string> | undefined;
  #mask: Redact = (text) => text;
  readonly #redact: Redact;

  constructor(job: StepJob, parts: AttemptParts) {
    this.#job = job;
    this.#parts = parts;
    this.#step = stepAt(job.run, job.position);
    this.#redact = this.#step.secret ? parts.redact : redactorFor(job.plan, job.run, parts.redact);
  }

  get #signal(): AbortSignal {
    return this.#timed ?? this.#job.stop.signal;
  }

  async result(): Promise<Result> {
    const result = await this.#run().catch((error: unknown) => this.#caught(error));
    this.#slot?.release();
    if (this.#session) await this.#session.close(result.type === "done");
    const notice = this.#session
      ? unseenNotice([...this.#session.pictures], this.#job.run, this.#parts)
      : result.notice;
    return patched(result, { input: this.#input, undoTerms: this.#undoTerms, wrote: this.#wrote, notice });
  }

  async #run(): Promise<Result> {
    const step = this.#step;
    const { home } = this.#parts;
    const { plan, run, position } = this.#job;
    const scope = scopeOf(plan, run, position);
    const context = this.#context(scope, await rendering(() => renderArguments(step, scope)));
    if (hasStagedFiles(run, home)) await context.enterWorkspace([]);
    const { state } = context;
    const masked =
      step.secret &&
      (await rendering(() =>
        foreseenInput(step, skillsIn(plan).get(state.skill ?? step.skill), scopeOf(plan, run, position, true)),
      ));
    if (masked) this.#mask = maskFor(context.args, masked);
    this.#input = masked ?? context.args;
    const { timeoutSeconds } = step;
    // Finding an MCP tool starts its server, which may hang.
    const prepared = await (timeoutSeconds !== undefined && step.kind === "tool_call" && isMcpName(step.tool)
      ? this.#inTime(async () => this.#parts.prepare(context), timeoutSeconds)
      : this.#parts.prepare(context));
    this.#input = masked ?? prepared.input ?? context.args;
    if (prepared.reads && !state.replay) await context.enterWorkspace(prepared.reads);
    const demands = await context.check(state.replay ? undefined : prepared.act);
    const early = step.undoes
      ? await undoChanged(context, demands, home)
      : goesStraightOn(context, demands)
        ? undefined
        : await admit(context, merged(prepared, { input: this.#input }), demands, this.#parts, (terms) => {
            this.#undoTerms = terms;
          });
    if (early) return early;
    if (prepared.spawns && !this.#slot) {
      this.#slot = await context.programSlot();
      // Rights, freezes and approved files may have changed meanwhile.
      if (this.#slot.waited) return this.#run();
    }
    if (step.repeatable && !step.idempotent && demands.harmless === false) {
      if (step.until) throw new PermanentError("It now has side effects, so `until` may not repeat it.");
      this.#risen = true;
      context.step = this.#step = { ...step, repeatable: false };
    }

    // A model may well do its work with no side effect, so only its calls are held.
    if (step.kind === "skill_exec" || step.kind === "tool_call") await this.#refuseIfFrozen();

    const act = () => prepared.run(demands);
    const work = timeoutSeconds === undefined ? act : () => this.#inTime(act, timeoutSeconds);
    const result = await (step.group === undefined
      ? work()
      : watchingBound(
          context,
          home,
          (wrote) => {
            this.#wrote = wrote;
          },
          work,
        ));
    if (result.type !== "done") return result;
    if (Buffer.byteLength(result.output) > LIMITS.outputBytes) {
      throw new PermanentError(
        `Its output is over the limit of ${megabytes(LIMITS.outputBytes)}. Write it to a file instead.`,
      );
    }
    return merged(result, { output: this.#redact(result.output) });
  }

  async #inTime<T>(work: () => Promise<T>, seconds: number): Promise<T> {
    this.#deadline ??= new Deadline(seconds, this.#parts.clock);
    const deadline = this.#deadline;
    deadline.start();
    this.#timed = AbortSignal.any([this.#job.stop.signal, deadline.signal]);
    try {
      return await work();
    } catch (error) {
      throw deadline.signal.aborted ? deadline.signal.reason : error;
    } finally {
      deadline.stop();
    }
  }

  #claim(): Claim {
    return { ...claimOf(this.#job.run), waiting: (wait) => this.#queued(wait) };
  }

  async #queued<T>(wait: Promise<T>): Promise<T> {
    const show = (queued: boolean) => this.#job.reached({ type: "queued", queued });
    let shown: Promise<void> | undefined;
    const cancel = this.#parts.clock.after(SHOWN_AS_QUEUED_AFTER, () => {
      // If that fails the attempt is stopped, which ends the wait too.
      shown = show(true).catch(() => {});
    });
    const timing = this.#deadline?.stop();
    try {
      return await wait;
    } finally {
      cancel();
      if (!this.#signal.aborted) await shown?.then(() => show(false));
      if (timing) this.#deadline?.start();
    }
  }

  /** Templates are rendered before a step acts, so it can begin again once the results that they read are loaded. */
  async #caught(error: unknown): Promise<Result> {
    if (!(error instanceof NotLoaded) || this.#acted) return this.#interrupted(error);
    try {
      this.#job = { ...this.#job, run: await this.#parts.store.runs.steps.supplied(this.#job.run, error) };
      return await this.#run();
    } catch (next) {
      return this.#caught(next);
    }
  }

  #interrupted(error: unknown): Result {
    if (error instanceof Frozen) return { type: "frozen", freeze: error.freeze, checkpoint: this.#checkpoint?.() };
    const question = asksSomeone(error);
    if (question) return { type: "ask", question, checkpoint: this.#checkpoint?.() };
    const { plan, run, position } = this.#job;
    const lacking = error instanceof UndefinedError && this.#step.undoes ? lacksResult(plan, run, position) : undefined;
    if (lacking === "failed") return { type: "skip" };
    const cause = causeOf(error);
    const message = error instanceof TemplateError ? templateFault(plan, run, position, error) : messageOf(error);
    const said = lacking ? `It needs the result of its step, which was only marked done (${message}).` : message;
    const text = this.#step.secret
      ? redactorFor(plan, run, this.#redact)(this.#mask(cause === "final" ? said : withoutQuote(said)))
      : this.#redact(said);
    const lacks = error instanceof Lacking ? error.lacks : undefined;
    return { type: "failed", cause, error: clip(text, LONGEST_ERROR), lacking: lacks };
  }

  #context(scope: Scope, args: JsonObject): StepContext {
    const { plan, run, position } = this.#job;
    const [parts, step] = [this.#parts, this.#step];
    const context: StepContext = {
      system: parts.system,
      redact: this.#redact,
      plan,
      run,
      position,
      path: pathAt(run, position),
      step,
      scope,
      state: at(run.steps, position),
      args,
      ask: (question) => {
        this.#session ??= new ModelSession(this.#job, parts);
        return this.#session.ask({ ...question, claim: this.#claim() }, this.#signal);
      },
      escalation: () => this.#session?.escalation,
      signal: () => this.#signal,
      claim: () => this.#claim(),
      programSlot: () => parts.programs.take(this.#claim(), this.#signal),
      throwIfStopped: () => {
        if (this.#timed || this.#job.stop.aborted) this.#signal.throwIfAborted();
      },
      tools: (onSpawn = (process) => this.#acting(process), skillDirs = () => []) =>
        new StepTools(context, { onSpawn, skillDirs }, parts),
      openTool: async (name) => builtinTools.get(name) ?? parts.mcp.tool(name, this.#signal),
      check: (act) => parts.check(act, context),
      passGate: (gate, subject) => passGate(gate, subject, context, parts),
      acting: async () => {
        if (!this.#acted) await this.#acting();
      },
      awaiting: (key) => this.#job.reached({ type: "awaiting", key, input: this.#input }),
      fileLimits: () => {
        this.#limits ??= parts.fileLimits(run);
        return this.#limits;
      },
      enterWorkspace: async (reads) => {
        if (isShared(run.origin)) await this.#queued(parts.leases.enter(run, reads, this.#signal));
      },
      writing: (writes, work) => (isShared(run.origin) ? parts.leases.writing(run, writes, work) : work()),
      keep: (checkpoint) => {
        this.#checkpoint = checkpoint;
      },
      calling: (call, work) => this.#calling(call, work),
    };
    return context;
  }

  /** An undo goes on through a freeze. */
  async #refuseIfFrozen(): Promise<void> {
    if (!hasSideEffects(this.#step) || this.#step.undoes) return;
    const freeze = await this.#parts.access.freezeOn(this.#job.run.name);
    if (freeze) throw new Frozen(freeze);
  }

  async #acting(process?: ProcessGroup): Promise<void> {
    if (!this.#acted) await this.#refuseIfFrozen();
    const checkpoint = this.#step.repeatable ? undefined : this.#checkpoint?.();
    await this.#job.reached({
      type: "acting",
      input: this.#input,
      undoTerms: this.#undoTerms,
      process,
      call: this.#call,
      checkpoint,
      risen: this.#risen,
    });
    this.#acted = true;
  }

  async #calling(call: string, work: () => Promise<void>): Promise<void> {
    this.#call = call;
    await work();
    if (!this.#acted) return;
    await this.#job.reached({ type: "acted", checkpoint: this.#checkpoint?.() });
    this.#acted = false;
  }
}
