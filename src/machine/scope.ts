/** The names that a run's templates and conditions can use. */

import { at, unique } from "../base/lists.ts";
import { merged } from "../base/merged.ts";
import { valueIn } from "../workflow/form/sheet.ts";
import { graphOf, lastStep, stepNamed } from "../workflow/graph.ts";
import type { Plan } from "../workflow/plan.ts";
import { localName, type Step } from "../workflow/step.ts";
import { type TemplateError, UndefinedError, Withheld } from "../workflow/template/errors.ts";
import { parseOnce } from "../workflow/template/replay.ts";
import { parseJson } from "../workflow/template/values/json.ts";
import { LazyMapping, type Scope, type Value } from "../workflow/template/values/value.ts";
import { groupsAt, instanceOf, itemAt, linked, nodeAt, stepAt } from "./instances.ts";
import type { Run, StepState } from "./state.ts";
import { NotLoaded, wholeStep } from "./unloaded.ts";

type Seen = Pick<Run, "id" | "createdAt" | "inputs" | "steps" | "instances">;

export const SECRET = "[secret]";

const parsed = new WeakMap<StepState, Value>();

type RunInputs = Run["inputs"] & { run_id: string; started_at: string };
const withRun = new WeakMap<Run["inputs"], RunInputs>();

/** A retry begins with the very inputs of the run before it, so the id is checked too. */
function inputsOf(inputs: Run["inputs"], { id, createdAt }: Pick<Run, "id" | "createdAt">): RunInputs {
  const known = withRun.get(inputs);
  if (known?.run_id === id) return known;
  const made = merged(inputs, { run_id: id, started_at: new Date(createdAt).toISOString() });
  withRun.set(inputs, made);
  return made;
}

/**
 * A step's result as JSON text: a form's answers, a group's list, or else its output, quoted unless it is JSON. A list
 * ends early once it has more than `most` characters.
 */
export function resultJson(plan: Plan, run: Seen, position: number, most = Infinity): string {
  const { status, answers, items } = at(run.steps, position);
  const step = stepAt(run, position);
  const substitute = linked(plan, run, position, "substitute");
  if (substitute !== undefined && status !== "ok" && at(run.steps, substitute).output !== undefined)
    return resultJson(plan, run, substitute);
  if (step.kind === "user_input") return JSON.stringify(answers ?? valueIn(run.inputs.collected, step.id) ?? {});
  const { inside } = nodeAt(run, position);
  if (!inside) {
    const { output = "" } = wholeStep(run, position);
    return parseJson(output) === undefined ? JSON.stringify(output) : output;
  }
  const graph = graphOf(plan.steps);
  const { offset } = at(graph.nodes, lastStep(graph, inside));
  const members = (items ?? []).map((_, item) => at(itemAt(run, position, item), offset));
  const sources = members.flatMap((member) => [member, linked(plan, run, member, "substitute") ?? member]);
  const missing = unique(sources).filter((source) => at(run.steps, source).unloaded);
  // All at once, or a long list would be begun again for each.
  if (missing.length > 0) throw new NotLoaded(missing);
  let list = "";
  for (const member of members)
    if (list.length <= most) list += `${list && ", "}${resultJson(plan, run, member, most)}`;
  return `[${list}]`;
}

function dataAt(plan: Plan, run: Seen, position: number): Value {
  const state = wholeStep(run, position);
  if (!parsed.has(state)) {
    const { output = "", status } = state;
    // `resultJson` would read a plain step's output only to see whether it is JSON.
    const plain = status === "ok" && stepAt(run, position).kind !== "user_input" && !nodeAt(run, position).inside;
    const value = parseOnce(plain ? output : resultJson(plan, run, position));
    parsed.set(state, value === undefined && plain ? output : (value ?? null));
  }
  return parsed.get(state) ?? null;
}

/** What one item of a group adds to the scope. */
export function itemScope(step: Step, items: readonly string[], item: number): Scope {
  if (step.kind !== "group" || !step.each) return {};
  const { length } = items;
  const loop = { index: item + 1, index0: item, length, first: item === 0, last: item === length - 1 };
  return { [step.each.name]: parseJson(at(items, item)) ?? null, loop };
}

/**
 * As the step at `position` sees them, or else as the workflow itself does. Only a secret step sees secret results,
 * and with `masked` it too gets a placeholder for each.
 */
export function scopeOf(plan: Plan, run: Seen, position?: number, masked = false): Scope {
  const graph = graphOf(plan.steps);
  const own = position === undefined ? undefined : at(run.instances, position);
  const groups = position === undefined || own?.group === undefined ? [] : groupsAt(run, position);

  function withResult(name: string): number | undefined {
    const index = stepNamed(graph, own?.index, name);
    const found = index === undefined ? undefined : instanceOf(plan, run, position, index);
    const state = run.steps[found ?? -1];
    if (found === undefined || state?.output === undefined) return undefined;
    // An undo must not take the blank of "Mark done", or a substitute's output, for the result of its step.
    const borrowed = state.status === "substituted" && stepAt(run, found).id === own?.step.undoes?.step;
    if (own?.step.undoes && (state.marked || borrowed)) return undefined;
    if (!stepAt(run, found).secret) return found;
    if (masked) throw new Withheld(SECRET);
    return own?.step.secret ? found : undefined;
  }
  const names = () => {
    const levels = [graph.top, ...groups.flatMap((group) => nodeAt(run, group).inside ?? []).reverse()];
    return unique(levels.flatMap(({ byName }) => [...byName.keys()])).filter((name) => withResult(name) !== undefined);
  };
  const results = (value: (found: number) => Value | undefined) =>
    new LazyMapping({
      keys: names,
      get(name) {
        const found = withResult(name);
        return found === undefined ? undefined : value(found);
      },
    });

  // An undo names what its step made, which an earlier run of the chain may have done.
  const undone = position !== undefined && own?.step.undoes ? linked(plan, run, position, "undoes") : undefined;
  const inputs = inputsOf(run.inputs, run.steps[undone ?? -1]?.beganIn ?? run);
  const scope: Record<string, Value> = {
    inputs,
    outputs: results((found) =>
      at(run.steps, found).items ? resultJson(plan, run, found) : wholeStep(run, found).output,
    ),
    data: results((found) => dataAt(plan, run, found)),
  };
  if (position === undefined || groups.length === 0) return scope;
  const collected = new Map(Object.entries(inputs.collected));
  const withheld = new Set<string>();
  for (const inner of [position, ...groups].slice(0, -1).reverse()) {
    const { group = 0, item } = at(run.instances, inner);
    Object.assign(scope, itemScope(stepAt(run, group), at(run.steps, group).items ?? [], item));
    for (const member of itemAt(run, group, item)) {
      const [{ answers }, step] = [at(run.steps, member), stepAt(run, member)];
      if (answers) collected.set(localName(step), answers);
      if (answers && masked && step.secret) withheld.add(localName(step));
    }
  }
  const get = (name: string) => {
    if (withheld.has(name)) throw new Withheld(SECRET);
    return collected.get(name);
  };
  scope.inputs = { ...inputs, collected: new LazyMapping({ keys: () => [...collected.keys()], get }) };
  return scope;
}

const wordsIn = (text: string) => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/**
 * Why a step's template failed. The message may quote a secret in any form that a filter gave it, so a step that can see
 * one tells only what its author wrote.
 */
export function templateFault(plan: Plan, run: Seen, position: number, error: TemplateError): string {
  const step = stepAt(run, position);
  const seesSecret = step.secret && run.steps.some(({ output }, other) => output && stepAt(run, other).secret);
  if (!seesSecret) return error.message;
  const source = JSON.stringify([step, plan.skills.map(({ entrypoint }) => entrypoint)]);
  const written = new Set(wordsIn(source.replace(/\\./g, " ")));
  const [place = ""] = error.message.split(/: | is not defined/);
  const isWritten = wordsIn(place).every((word) => written.has(word));
  if (isWritten && error instanceof UndefinedError) return `${place} is not defined`;
  return `${isWritten ? place : "A template"} failed. The reason is withheld, because the step is secret.`;
}
