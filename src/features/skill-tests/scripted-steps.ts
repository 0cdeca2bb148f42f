/**
 * Executors that give scripted results. Only a test's own engine is ever handed them, so no live run can reach
 * one. Templates, argument checks, forms, groups, waits and gates stay the real ones.
 */
import { once } from "node:events";
import { type Demands, PermanentError, type Prepared, type StepContext } from "../../engine/steps/context.ts";
import { spelled } from "../../engine/steps/llm-chat.ts";
import { prepareSkill } from "../../engine/steps/skill-exec.ts";
import { checkedArguments } from "../../engine/steps/tool-call.ts";
import { RESULT_WORDS } from "../../engine/wording.ts";
import type { Result } from "../../machine/events.ts";
import { TimedOut } from "../../services/process/run.ts";
import { builtinTools } from "../../services/tools/builtin.ts";
import { writeBytes } from "../../services/tools/disk.ts";
import { httpRequest, isExpected, unexpectedStatus } from "../../services/tools/http-request.ts";
import { insideWorkspace } from "../../services/tools/workspace.ts";
import { HTTP_TOOL } from "../../workflow/http.ts";
import { type PlanStep, skillsIn } from "../../workflow/plan.ts";
import { render } from "../../workflow/template/index.ts";
import { REQUESTER } from "../../workflow/vocabulary.ts";
import { closestName } from "./paths.ts";
import { placeholder, shapedPlaceholders } from "./placeholders.ts";
import type { Prepare } from "./sandbox.ts";
import type { ScriptedResult } from "./schema.ts";
import { fittingEvent, hookOf, takenEvent, writtenEvent } from "./scripted-event.ts";
import { scriptedJson } from "./scripted-json.ts";

const WORKSPACE_TOOLS = ["emit_text", "read_file", "write_file", "edit_file", "publish_artifact"];
const ON_FILES = ["filesystem-read", "filesystem-write", "artifact-write", "document-export"];

/** The kinds that always run for real, and what to do instead of scripting one. */
const UNSCRIPTED: Partial<Record<PlanStep["kind"], string>> = {
  user_input: "a form has no scripted result. Fill it in with `answer` in the script.",
  group: "a group has no scripted result. Script the steps inside it.",
  wait: "a wait has no scripted result. Use `stop_at` or `wait` in the script.",
};

/** Whether a step does its own work in a test that says nothing of it. */
export const runsByItself = (step: PlanStep) =>
  step.kind in UNSCRIPTED || step.kind === "notify" || (step.kind === "tool_call" && step.tool === "emit_text");

/** Whose answers a step waits for, and how many. */
export const quorumsOf = (step: PlanStep) => [
  ...(step.gate?.quorums ?? []),
  ...(step.kind === "user_input" ? [{ by: step.form.by, count: 1 }] : []),
];

/** Why a step cannot be given this result, as far as the plan tells. */
export function unscriptable(
  step: PlanStep,
  { output, status, body, event, files, timeout, real }: ScriptedResult,
): string | undefined {
  if (hookOf(step) !== undefined) {
    if ((event === undefined && !timeout) || Object.keys(files).length > 0)
      return "a wait for an event takes `event`, or `timeout: true` if none comes.";
    return event === undefined || writtenEvent(event)
      ? undefined
      : "an `event` has `body`, `headers` or both, and nothing else.";
  }
  if (event !== undefined) return "only a wait that has `event` can be given one.";
  if (step.kind in UNSCRIPTED) return UNSCRIPTED[step.kind];
  if ((status ?? body) !== undefined && !(step.kind === "tool_call" && step.tool === HTTP_TOOL))
    return `only a step that calls ${HTTP_TOOL} has a \`status\` and a \`body\`. Use \`output\`.`;
  if (step.kind === "notify" && (output || timeout || real))
    return "a notice is recorded and never sent. Script it with `fail` or `crash`, or check it with `notices`.";
  return undefined;
}

export interface RecordedNotice {
  /** `chat` is the run's own. */
  to: string;
  text: string;
}

export class ScriptedSteps {
  /** By path, how often each step's work has begun. */
  readonly runs = new Map<string, number>();
  /** What `notify` steps would have posted, in order. */
  readonly notices: RecordedNotice[] = [];
  /** Scripted results that cannot be, by step. The run fails for them, which a test must not mistake for what it expects. */
  readonly impossible = new Map<string, string>();
  /** How many steps are waiting for the crash. */
  crashing = 0;
  readonly #results: ReadonlyMap<string, ScriptedResult[]>;

  constructor(results: Record<string, ScriptedResult[]>) {
    this.#results = new Map(Object.entries(results));
  }

  async prepare(context: StepContext, executor: Prepare): Promise<Prepared> {
    const { step, path } = context;
    if (step.kind === "user_input") return executor(context);
    const prepared = await this.#choose(context, executor);
    // A wait that wakes at its deadline has not begun again.
    if (hookOf(step) !== undefined && context.state.checkpoint !== undefined) return prepared;
    const run = (demands: Demands) => {
      this.runs.set(path, (this.runs.get(path) ?? 0) + 1);
      return prepared.run(demands);
    };
    return { ...prepared, run };
  }

  async #choose(context: StepContext, executor: Prepare): Promise<Prepared> {
    const { step, path, scope } = context;
    const results = this.#results.get(this.#nameFor(context));
    // The last result stands for all later attempts.
    const result = results?.[Math.min(this.runs.get(path) ?? 0, results.length - 1)];
    const hook = hookOf(step);
    if (hook !== undefined) return awaited(hook, result, context, executor);
    if (step.kind === "notify") {
      const to = step.to === undefined ? undefined : render(step.to, scope).trim();
      // Only the run's own chat exists here.
      const { action } = await executor({ ...context, step: { ...step, to: undefined } });
      return { action, input: { ...(to && { to }), ...context.args }, run: () => this.#post(to, result, context) };
    }
    if (result?.real && !staysOnFiles(context))
      throw this.#refuse(
        context,
        "It cannot be `real` in a test: only steps that do nothing but read and write files can.",
      );
    return (result ? result.real : runsByItself(step))
      ? executor(context)
      : rendered(context).then((prepared) => ({ ...prepared, run: () => this.#play(result, context) }));
  }

  #nameFor({ path }: StepContext): string {
    return closestName(path, this.#results.keys()) ?? path;
  }

  #refuse(context: StepContext, why: string): PermanentError {
    this.impossible.set(this.#nameFor(context), why);
    return new PermanentError(why);
  }

  async #crash({ signal }: StepContext): Promise<void> {
    this.crashing += 1;
    if (!signal().aborted) await once(signal(), "abort");
    this.crashing -= 1;
    signal().throwIfAborted();
  }

  async #post(to: string | undefined, result: ScriptedResult | undefined, context: StepContext): Promise<Result> {
    if (result?.crash) await this.#crash(context);
    if (result?.fail) throw new PermanentError(result.fail);
    const { language, requester } = context.run.origin;
    const text = context.redact(spelled(context.args.text));
    this.notices.push({ to: to ?? "chat", text });
    return { type: "done", output: to === REQUESTER ? RESULT_WORDS[language].sentTo(requester.name) : text };
  }

  async #play(result: ScriptedResult | undefined, context: StepContext): Promise<Result> {
    const { step } = context;
    await context.acting();
    for (const [path, content] of Object.entries(result?.files ?? {}))
      await writeBytes(await insideWorkspace(context.tools().workspace, path), path, Buffer.from(content));
    if (result?.crash) await this.#crash(context);
    if (result?.timeout) throw new TimedOut("It timed out.");
    if (result?.fail) throw new Error(result.fail);
    if (result?.status !== undefined) {
      const given = checkedArguments(httpRequest, context.args);
      if (!isExpected(result.status, given)) throw unexpectedStatus(result.status, result.body ?? "", given);
    }
    if (result?.status || result?.body !== undefined) return { type: "done", output: result.body ?? "" };
    if ("outputSchema" in step && step.outputSchema) {
      const { json, misfit } = scriptedJson(result?.output, step.outputSchema, placeholder(context.path));
      if (json === undefined) throw this.#refuse(context, misfit);
      return { type: "done", output: json };
    }
    const labels = step.kind === "llm_classify" ? step.choices : undefined;
    const output = result?.output ?? labels?.[0] ?? placeholder(context.path);
    if (labels && !labels.includes(output))
      throw this.#refuse(context, `The scripted "${output}" is none of its labels: ${labels.join(", ")}.`);
    return { type: "done", output };
  }
}

/** An event comes at once or never. Nothing is ever delivered to a sandbox, so there the real step runs out of time. */
async function awaited(
  hook: string,
  result: ScriptedResult | undefined,
  context: StepContext,
  executor: Prepare,
): Promise<Prepared> {
  const { plan, step, state, args, system } = context;
  const real = await executor({ ...context, system: { ...system, webhooks: [hook] } });
  if (state.checkpoint !== undefined) return real;
  const output = result
    ? result.event && takenEvent(result.event, hook, args)
    : fittingEvent(args, shapedPlaceholders(plan).get(step.id));
  return output ? { ...real, run: async () => ({ type: "done", output }) } : real;
}

/** As much of the real preparation as needs nothing from this machine. */
async function rendered(context: StepContext): Promise<Omit<Prepared, "run">> {
  const { step, state, plan, args } = context;
  const tool = step.kind === "tool_call" ? builtinTools.get(step.tool) : undefined;
  if (tool) checkedArguments(tool, args);
  const skill = step.kind === "skill_exec" ? skillsIn(plan).get(state.skill ?? step.skill) : undefined;
  return skill?.entrypoint
    ? prepareSkill(skill, skill.entrypoint, args, context)
    : { action: step.kind === "tool_call" ? step.tool : step.kind };
}

function staysOnFiles({ step, state, plan }: StepContext): boolean {
  if (step.kind === "tool_call") return WORKSPACE_TOOLS.includes(step.tool);
  const { capabilities = [] } = (step.kind === "skill_exec" && skillsIn(plan).get(state.skill ?? step.skill)) || {};
  return step.risk !== "high" && capabilities.length > 0 && capabilities.every((name) => ON_FILES.includes(name));
}
