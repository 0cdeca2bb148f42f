import { giveWay } from "../../base/event-loop.ts";
import type { JsonObject } from "../../base/json.ts";
import { at } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { itemAt, itemName, nodeAt } from "../../machine/instances.ts";
import { itemScope, scopeOf } from "../../machine/scope.ts";
import { rendering } from "../../services/threads/templates.ts";
import { graphOf } from "../../workflow/graph.ts";
import { hasSideEffects, type Plan, type PlanStep, skillsIn } from "../../workflow/plan.ts";
import type { SkillText } from "../../workflow/skill/skill.ts";
import { localName, renderArguments, skillsOf } from "../../workflow/step.ts";
import { TemplateError, Withheld } from "../../workflow/template/errors.ts";
import { holds, renderItems } from "../../workflow/template/render.ts";
import { LazyMapping, type Scope, type Value } from "../../workflow/template/values/value.ts";
import type { Foreseen, StepContext } from "./context.ts";
import { described, renderCall } from "./skill-exec.ts";

/** What a step will do, as far as that can be told before it starts. It is for showing people, and runs nothing. */

/** A scope's names may be getters that throw, so it cannot simply be spread. */
const extended = (scope: Scope, more: Scope): Scope =>
  Object.defineProperties(
    {},
    { ...Object.getOwnPropertyDescriptors(scope), ...Object.getOwnPropertyDescriptors(more) },
  );

/** The scope with these steps' results still to come. */
function before(names: Iterable<string>, scope: Scope): Scope {
  const later = new Set(names);
  const hiding = (results: Value | undefined) =>
    new LazyMapping({
      keys() {
        throw new Withheld("⟨the results of earlier steps⟩");
      },
      get(name) {
        if (later.has(name)) throw new Withheld(`⟨from ${name}⟩`);
        return results instanceof LazyMapping ? results.get(name) : undefined;
      },
    });
  return extended(scope, { data: hiding(scope.data), outputs: hiding(scope.outputs) });
}

/** Undefined for what cannot be worked out yet. If it never can, the step fails for that when its time comes. */
function ifKnown<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TemplateError || error instanceof Withheld) return undefined;
    throw error;
  }
}

/** Its arguments, and for a program its command line too. */
export function foreseenInput(step: PlanStep, skill: SkillText | undefined, scope: Scope): JsonObject {
  const args = ifKnown(() => renderArguments(step, scope)) ?? step.args;
  const entrypoint = step.kind === "skill_exec" ? skill?.entrypoint : undefined;
  const call =
    skill &&
    entrypoint &&
    ifKnown(() => renderCall(skill, entrypoint, extended(scope, { with: args, baseDir: skill.dir })));
  return call ? { ...args, entrypoint: described(call, args) } : args;
}

function foresee(plan: Plan, step: PlanStep, scope: Scope, items: string[]): Foreseen {
  const routed = ifKnown(() => [step.route.find(({ when }) => holds(when, scope))?.to ?? step.skill]);
  const names = skillsOf(step).length > 0 ? (routed ?? skillsOf(step)) : [];
  const skills = names.flatMap((name) => skillsIn(plan).get(name) ?? []);
  return {
    label: step.label,
    items,
    action: step.kind === "tool_call" ? step.tool : names.join(" | ") || step.kind,
    args: foreseenInput(step, skills.length === 1 ? skills[0] : undefined, scope),
    undo: step.undoes && true,
    skills,
  };
}

/** The undo of the step at hand, if it has one. */
export function foreseenUndo({ plan, run, position, step }: StepContext): Foreseen[] {
  const undo = plan.steps[nodeAt(run, position).undo ?? -1];
  return undo ? [foresee(plan, undo, before([localName(step)], scopeOf(plan, run, position, true)), [])] : [];
}

/** Whether a group's approval shows this member, and so can cover it. */
export const isShown = (step: PlanStep) =>
  step.kind !== "group" && (hasSideEffects(step) || step.risk !== "low" || step.undoes !== undefined);

/** A group's items, each as JSON text. One that has no `for_each` has a single item. */
export function itemsOf(step: PlanStep, scope: Scope): string[] {
  if (step.kind !== "group" || !step.each) return ["null"];
  const items = renderItems(step.each.list, scope);
  if (typeof items !== "string") return items;
  const hint = /^"(\s|\\[nrt])*\[/.test(items) ? " To read a step's output as JSON, write data.STEP." : "";
  throw new TemplateError(`for_each needs a list for "${step.each.name}", and got ${clip(items, 200)}.${hint}`);
}

interface Visit {
  step: PlanStep;
  scope: Scope;
  items: string[];
  conditional: boolean;
}

/** Each instance that a group will have, as far as its lists are known. What a retry keeps is left out. */
async function* visits(
  context: StepContext,
  index: number,
  list: string[] | undefined,
  outer: Omit<Visit, "step">,
  position?: number,
): AsyncGenerator<Visit> {
  const { plan, run } = context;
  const graph = graphOf(plan.steps);
  const group = at(plan.steps, index);
  const { members = [], byName = new Map() } = at(graph.nodes, index).inside ?? {};
  const name = group.kind === "group" ? group.each?.name : undefined;
  const reused = position !== undefined && JSON.stringify(at(run.steps, position).items) === JSON.stringify(list);
  const unknown: PropertyDescriptor = {
    enumerable: true,
    configurable: true,
    get() {
      throw new Withheld(`⟨each ${name}⟩`);
    },
  };
  for (const item of (list ?? [""]).keys()) {
    const own = list
      ? itemScope(group, list, item)
      : Object.defineProperties({}, { [name ?? ""]: unknown, loop: unknown });
    const scope = before(byName.keys(), extended(outer.scope, own));
    const items =
      name === undefined ? outer.items : [...outer.items, list ? itemName(at(list, item)) : `⟨each ${name}⟩`];
    const positions = reused && list ? itemAt(run, position, item) : [];
    const fates = new Map<number, boolean | undefined>();
    for (const [offset, member] of members.entries()) {
      const [step, { primary, undoes }] = [at(plan.steps, member), at(graph.nodes, member)];
      const { when } = step;
      await giveWay();
      context.throwIfStopped();
      const kept = run.steps[positions[offset] ?? -1]?.reused;
      const runs =
        undoes !== undefined
          ? fates.get(undoes)
          : kept
            ? false
            : when === undefined || (await rendering(() => ifKnown(() => holds(when, scope))));
      fates.set(member, runs);
      if (runs === false) continue;
      const visit = { scope, items, conditional: outer.conditional || runs === undefined || primary !== undefined };
      yield { step, ...visit };
      if (step.kind === "group")
        yield* visits(
          context,
          member,
          await rendering(() => ifKnown(() => itemsOf(step, scope))),
          visit,
          positions[offset],
        );
    }
  }
}

function allVisits(context: StepContext, items: string[]): AsyncGenerator<Visit> {
  const { plan, run, position } = context;
  const outer = { scope: scopeOf(plan, run, position, true), items: [], conditional: false };
  return visits(context, at(run.instances, position).index, items, outer, position);
}

export async function foreseenMembers(context: StepContext, items: string[]): Promise<Foreseen[]> {
  const undone = new Set(context.plan.steps.map(({ undoes }) => undoes?.step));
  const members: Foreseen[] = [];
  for await (const { step, scope, items: names, conditional } of allVisits(context, items)) {
    if (!isShown(step) && !undone.has(step.id)) continue;
    members.push({
      ...(await rendering(() => foresee(context.plan, step, scope, names))),
      asks: step.gate && true,
      conditional: (conditional && !step.undoes) || undefined,
    });
  }
  return members;
}

/** Whether a group's instances, and those of the groups inside it whose lists are known, are more than `most`. */
export async function hasMoreThan(most: number, context: StepContext, items: string[]): Promise<boolean> {
  const { plan, run, position } = context;
  const { members = [] } = nodeAt(run, position).inside ?? {};
  const isFlat = members.every((member) => at(plan.steps, member).kind !== "group");
  if (isFlat && items.length * members.length <= most) return false;
  let count = 0;
  for await (const _ of allVisits(context, items)) if (++count > most) return true;
  return false;
}
