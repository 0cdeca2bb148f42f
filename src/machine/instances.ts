/**
 * A plan lists each step once. A run has an instance of it for each item of the groups around it, with a path such as
 * `rollout[2].deploy`. Where the instances lie follows from the groups' `blocks`, so none of this is stored.
 */

import { isObject } from "../base/json.ts";
import { at } from "../base/lists.ts";
import { clip, oneLine } from "../base/text.ts";
import { graphOf, type Node } from "../workflow/graph.ts";
import type { Plan, PlanStep } from "../workflow/plan.ts";
import { localName } from "../workflow/step.ts";
import { type InstanceBlock, isResolved, type Run, type StepState } from "./state.ts";

export interface Instance {
  step: PlanStep;
  /** The step's position in the plan. */
  index: number;
  node: Node;
  /** Items count from 1, as `loop.index` does. */
  path: string;
  /** The position of the first of its siblings. */
  first: number;
  /** The position of its group's instance, and which of that group's items it belongs to. */
  group?: number;
  item: number;
}

type Laid = Pick<Run, "instances" | "steps">;

const ownSteps = new WeakMap<Plan, readonly Instance[]>();

/** The instances that every run of a plan starts with. */
export function topInstances(plan: Plan): readonly Instance[] {
  const known =
    ownSteps.get(plan) ??
    graphOf(plan.steps).top.members.map((index) => ({
      step: at(plan.steps, index),
      index,
      node: at(graphOf(plan.steps).nodes, index),
      path: at(plan.steps, index).id,
      first: 0,
      item: 0,
    }));
  ownSteps.set(plan, known);
  return known;
}

export const membersOf = ({ node }: Instance) => node.inside?.members ?? [];

export function blockInstances(plan: Plan, group: number, of: Instance, { first, count }: InstanceBlock): Instance[] {
  const members = membersOf(of);
  const { nodes } = graphOf(plan.steps);
  const loops = of.step.kind === "group" && of.step.each !== undefined;
  return Array.from({ length: count * members.length }, (_, i) => {
    const [item, index] = [Math.floor(i / members.length), at(members, i % members.length)];
    const [step, node] = [at(plan.steps, index), at(nodes, index)];
    const path = `${of.path}${loops ? `[${item + 1}]` : ""}.${localName(step)}`;
    return { step, index, node, path, first: first + item * members.length, group, item };
  });
}

/** A block always lies after its group, so one pass finds them all. */
export function layOut(plan: Plan, steps: readonly (StepState | undefined)[]): readonly Instance[] {
  const top = topInstances(plan);
  if (top.length === plan.steps.length) return top;
  const instances = [...top];
  for (const [position, instance] of instances.entries())
    for (const block of steps[position]?.blocks ?? [])
      for (const [i, member] of blockInstances(plan, position, instance, block).entries())
        instances[block.first + i] = member;
  return instances;
}

export const stepAt = (run: Pick<Run, "instances">, position: number) => at(run.instances, position).step;

export const pathAt = (run: Pick<Run, "instances">, position: number) => at(run.instances, position).path;

export const nodeAt = (run: Pick<Run, "instances">, position: number) => at(run.instances, position).node;

/** The instances of the groups around one, innermost first. */
export function groupsAt({ instances }: Pick<Run, "instances">, position: number): number[] {
  const groups: number[] = [];
  for (let { group } = at(instances, position); group !== undefined; { group } = at(instances, group))
    groups.push(group);
  return groups;
}

/** The instance of a plan's step that goes with the one at `position`: its sibling, or a sibling of a group around it. */
export function instanceOf(
  plan: Plan,
  run: Pick<Run, "instances">,
  position: number | undefined,
  index: number,
): number {
  const { offset, group } = at(graphOf(plan.steps).nodes, index);
  if (group === undefined) return offset;
  let beside = position;
  while (beside !== undefined && nodeAt(run, beside).group !== group) beside = at(run.instances, beside).group;
  return (beside === undefined ? 0 : at(run.instances, beside).first) + offset;
}

/** The position of an instance's substitute, primary or undo, or of the step that it undoes. */
export function linked(
  plan: Plan,
  run: Pick<Run, "instances">,
  position: number,
  link: "substitute" | "primary" | "undo" | "undoes",
): number | undefined {
  const index = nodeAt(run, position)[link];
  return index === undefined ? undefined : instanceOf(plan, run, position, index);
}

const range = (first: number, length: number) => Array.from({ length }, (_, i) => first + i);

/** The positions of the members of one of a group's items. */
export function itemAt(run: Laid, group: number, item: number): number[] {
  const { length } = membersOf(at(run.instances, group));
  return range((at(run.steps, group).blocks?.at(-1)?.first ?? 0) + item * length, length);
}

/** Every instance inside a group, or else of the whole run, with each group followed by its members. */
export function positionsIn(plan: Plan, run: Laid, group?: number): number[] {
  const own =
    group === undefined
      ? range(0, topInstances(plan).length)
      : (at(run.steps, group).items ?? []).flatMap((_, item) => itemAt(run, group, item));
  return own.flatMap((position) =>
    at(run.steps, position).items ? [position, ...positionsIn(plan, run, position)] : position,
  );
}

export function isFinished(run: Laid, group: number, item: number): boolean {
  return itemAt(run, group, item).every(
    (position) => stepAt(run, position).undoes || isResolved(at(run.steps, position)),
  );
}

/** Items start in order, so the open ones are always the first few that have not finished. */
export function unfinishedItems(run: Laid, group: number): { open: number[]; next: number; left: number } {
  const step = stepAt(run, group);
  const unfinished = [...(at(run.steps, group).items ?? []).keys()].filter((item) => !isFinished(run, group, item));
  const open = unfinished.slice(0, step.kind === "group" ? step.parallel : 1);
  return { open, next: (open.at(-1) ?? -1) + 1, left: unfinished.length };
}

/** An item in a few words: itself, or the name of a mapping. */
export function itemName(json: string): string {
  const item: unknown = JSON.parse(json);
  const name = isObject(item) ? (item.name ?? item.title ?? item.id ?? Object.values(item)[0]) : item;
  return clip(oneLine(typeof name === "string" ? name : isObject(item) && !isObject(name) ? String(name) : json), 60);
}

/** The step at which a run stopped. */
export function failedAt({ ending, instances }: Run): number | undefined {
  const position = ending?.step === undefined ? -1 : instances.findLastIndex(({ path }) => path === ending.step);
  return position < 0 ? undefined : position;
}
