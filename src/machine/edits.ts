/** Carrying a run over to an edited workflow, so that a retry keeps what the edit has not touched. */

import { isDeepStrictEqual } from "node:util";
import { at } from "../base/lists.ts";
import { hasSideEffects, type Plan, type PlanStep, skillsIn } from "../workflow/plan.ts";
import { skillsOf } from "../workflow/step.ts";
import { revive } from "./flow.ts";
import { blockInstances, membersOf, pathAt, positionsIn, stepAt, topInstances } from "./instances.ts";
import { NOT_RUN, type Run, type StepState } from "./state.ts";

/** A stored plan has lost the keys that were undefined. */
const isSame = (a: unknown, b: unknown) =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));

/** What a step does, whatever it is called on a card. */
function workOf(plan: Plan, step: PlanStep) {
  return [{ ...step, label: undefined, hidden: undefined }, skillsOf(step).map((name) => skillsIn(plan).get(name))];
}

export const isEdited = (before: Plan, after: Plan) => !isSame({ ...before, hash: "" }, { ...after, hash: "" });

/** The ids of the steps that are new, or that do something else than they did. */
export function editedSteps(before: Plan, after: Plan): Set<string> {
  const earlier = new Map(before.steps.map((step) => [step.id, workOf(before, step)]));
  return new Set(
    after.steps.flatMap((step) => (isSame(earlier.get(step.id) ?? null, workOf(after, step)) ? [] : step.id)),
  );
}

const mayBeInEffect = ({ status, began, acted, hadEffects, doubt }: StepState) =>
  status !== "undone" && (began ?? acted ?? hadEffects ?? doubt) !== undefined;

/**
 * The run as if it had had the plan `after`. Steps are matched by their paths. If one that may have taken effect has
 * no match, it may only have been renamed, so each new side effect gets `doubt`.
 */
export function carriedOver(before: Plan, run: Run, after: Plan, doubt: string): Run {
  const unmatched = new Map(positionsIn(before, run).map((position) => [pathAt(run, position), position]));
  const moved = new Map<number, number>();
  const instances = [...topInstances(after)];
  const steps: StepState[] = [];
  for (const [position, instance] of instances.entries()) {
    const was = unmatched.get(instance.path);
    if (was === undefined || stepAt(run, was).kind !== instance.step.kind) {
      steps.push(NOT_RUN);
      continue;
    }
    unmatched.delete(instance.path);
    moved.set(was, position);
    const state = at(run.steps, was);
    const block = { first: instances.length, count: state.items?.length ?? 0 };
    // Idempotency keys go by the number of blocks, so the earlier ones stay, empty.
    const blocks = state.blocks?.map((_, i, all) => (i === all.length - 1 ? block : { ...block, count: 0 }));
    if (blocks) instances.push(...blockInstances(after, position, instance, block));
    steps.push({ ...state, blocks });
  }

  if ([...unmatched.values()].some((was) => !stepAt(run, was).undoes && mayBeInEffect(at(run.steps, was))))
    for (const [position, instance] of instances.entries())
      if (steps[position] === NOT_RUN && (hasSideEffects(instance.step) || membersOf(instance).length > 0))
        steps[position] = { ...NOT_RUN, doubt };
  const waits = run.waits.flatMap((wait) => {
    const step = moved.get(wait.step);
    return step === undefined ? [] : { ...wait, step };
  });
  return revive(after, { ...run, steps, waits });
}
