import { LIMITS } from "../base/limits.ts";
import { at } from "../base/lists.ts";
import { merged } from "../base/merged.ts";
import { clip, oneLine } from "../base/text.ts";
import { hasSideEffects, type Plan } from "../workflow/plan.ts";
import { TemplateError } from "../workflow/template/errors.ts";
import { holds, render } from "../workflow/template/render.ts";
import { failRun } from "./ending.ts";
import {
  blockInstances,
  instanceOf,
  isFinished,
  itemAt,
  layOut,
  membersOf,
  nodeAt,
  positionsIn,
  topInstances,
  unfinishedItems,
} from "./instances.ts";
import { resultJson, scopeOf, templateFault } from "./scope.ts";
import type { Pause, Run, StepState, StoredRun } from "./state.ts";
import { AT_REST, AWAKE, hasEnded, isActive, isResolved, NOT_RUN, runningIn } from "./state.ts";
import type { Transition } from "./transition.ts";
import { settlesFirst } from "./undo.ts";
import type { Artifact } from "./wait.ts";
import { openWait } from "./waits.ts";

/** When steps start, and what follows when one ends. */

type Laid = Pick<Run, "instances" | "steps">;

function isReady(plan: Plan, run: Laid, position: number): boolean {
  if (at(run.steps, position).status !== "not_run") return false;
  const { primary, undoes, needs } = nodeAt(run, position);
  const stateOf = (index: number) => at(run.steps, instanceOf(plan, run, position, index));
  if (undoes !== undefined) return false;
  return primary === undefined
    ? needs.every((need) => isResolved(stateOf(need)))
    : stateOf(primary).status === "failed";
}

/** All that a run derives from the states of its steps. */
export function derived(
  plan: Plan,
  run: Laid & Pick<Run, "ending" | "phase" | "status">,
): Pick<Run, "ready" | "active" | "progress"> {
  const active = [...run.steps.keys()].filter((position) => isActive(at(run.steps, position)));
  const progress: Record<number, Run["progress"][number]> = {};
  const open = [...topInstances(plan).keys()];
  for (const group of active.filter((position) => at(run.steps, position).pause === "items")) {
    const { open: items, next, left } = unfinishedItems(run, group);
    progress[group] = { next, left };
    for (const item of items) open.push(...itemAt(run, group, item));
  }
  const goesForward = !run.ending && !run.phase && !hasEnded(run);
  return { ready: goesForward ? open.filter((position) => isReady(plan, run, position)) : [], active, progress };
}

/** A run as it was stored. A step that nothing has touched may be missing. */
export function revive(
  plan: Plan,
  stored: Omit<StoredRun, "steps"> & { steps: readonly (StepState | undefined)[] },
): Run {
  const instances = layOut(plan, stored.steps);
  const run = merged(stored, { instances, steps: instances.map((_, position) => stored.steps[position] ?? NOT_RUN) });
  return merged(run, derived(plan, run));
}

/** Starts ready steps while there is room. A skip makes more steps ready, so this loops instead of recursing. */
export function pump(transition: Transition): void {
  const { run } = transition;
  let decided = 0;
  while (!run.ending && run.ready.length > 0 && !(run.lock?.first && !run.lock.held)) {
    const next = firstWithRoom(run);
    if (next < 0) return;
    const position = at(run.ready.splice(next, 1), 0);
    const { skill, replay } = transition.state(position);
    const { when, route } = transition.step(position);
    if (!replay && skill === undefined && (when !== undefined || route.length > 0) && isEnough(++decided, run)) {
      // It is due at once, so the rest follow in the next transition.
      pause(transition, position, "backoff", transition.now);
      return;
    }
    if (replay && !replay.gate) replayed(transition, position);
    else if (skill !== undefined || admit(transition, position)) begin(transition, position);
  }
}

/** A transition holds up every chat, and a condition may read through all of a large output. */
const isEnough = (decided: number, { steps }: Run) =>
  decided > 500 || (decided === 5 && steps.some(({ output = "", unloaded }) => unloaded || output.length > 100_000));

/** Each item has as many slots as the workflow's own steps have. */
function firstWithRoom(run: Run): number {
  if (run.active.length < LIMITS.parallelSteps) return 0;
  const running = runningIn(run).map((position) => at(run.instances, position).first);
  if (running.length >= LIMITS.parallelInRun) return -1;
  const full = new Set(
    running.filter((first) => running.filter((other) => other === first).length >= LIMITS.parallelSteps),
  );
  return run.ready.findIndex((position) => !full.has(at(run.instances, position).first));
}

/** Applies `when` and `route`. Returns whether the step is to run. */
function admit(transition: Transition, position: number): boolean {
  const step = transition.step(position);
  const meets = (condition: string) => holds(condition, scopeOf(transition.plan, transition.run, position));
  try {
    if (step.when !== undefined && !meets(step.when)) {
      skip(transition, position);
      return false;
    }
    transition.update(position, {
      skill: step.route.find(({ when }) => meets(when))?.to ?? step.skill,
      startedAt: transition.now,
    });
    return true;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    fail(
      transition,
      position,
      transition.words.undecided(templateFault(transition.plan, transition.run, position, error)),
    );
    return false;
  }
}

/** Starts an attempt. A group does nothing itself, so it hands a doubt on to its members when it opens. */
export function begin(transition: Transition, position: number): void {
  const { attempt, doubt, deadline: earlier } = transition.state(position);
  const { until, kind } = transition.step(position);
  if (doubt !== undefined && kind !== "group") {
    openWait(transition, position, { kind: "doubt", cause: doubt });
    return;
  }
  const deadline = until && (earlier ?? transition.now + until.withinMs);
  transition.update(position, { status: "running", attempt: attempt + 1, deadline, dueAt: deadline });
  transition.emit({ type: "start", step: position });
}

/** Puts a step that has already begun back in line, for a new attempt. Once the run is ending, only an undo goes on. */
export function requeue(transition: Transition, position: number, change: Partial<StepState> = {}): void {
  if (transition.step(position).undoes) restart(transition, position, change);
  else if (transition.run.ending)
    transition.update(position, { ...AWAKE, status: "cancelled", endedAt: transition.now });
  else {
    transition.update(position, { ...change, ...AT_REST, ...AWAKE, status: "not_run" });
    transition.run.ready.push(position);
  }
}

/** Makes a new attempt at once, even in a run that is ending. */
export function restart(transition: Transition, position: number, change: Partial<StepState> = {}): void {
  transition.update(position, { ...change, ...AT_REST, ...AWAKE });
  begin(transition, position);
}

export function pause(
  transition: Transition,
  position: number,
  reason: Pause,
  dueAt?: number,
  change: Partial<StepState> = {},
): void {
  if (transition.run.ending && !transition.step(position).undoes) requeue(transition, position);
  else transition.update(position, { ...change, ...AT_REST, status: "waiting", pause: reason, dueAt });
}

/** Steps resolve one at a time, so a dependent becomes ready exactly once: when its last need does. */
function resolve(transition: Transition, position: number, change: Partial<StepState>): void {
  const { plan, run } = transition;
  const ended = { endedAt: transition.now, endedIn: run.version, process: undefined, checkpoint: undefined };
  transition.update(position, Object.assign(ended, AWAKE, change));
  run.crashes = 0;
  if (run.ending || run.phase) return;
  for (const index of nodeAt(run, position).dependents) {
    const dependent = instanceOf(plan, run, position, index);
    if (isReady(plan, run, dependent)) run.ready.push(dependent);
  }
  const { group, item } = at(run.instances, position);
  if (group === undefined) retitle(transition);
  else if (isFinished(run, group, item)) onItemFinished(transition, group);
}

export function succeed(transition: Transition, position: number, output: string, files?: Artifact[]): void {
  const primary = transition.linked(position, "primary");
  const substitute = transition.linked(position, "substitute");
  const undoes = transition.linked(position, "undoes");
  const began =
    transition.state(position).began ??
    (transition.linked(position, "undo") === undefined ? undefined : transition.run.version);
  resolve(transition, position, { status: "ok", output, files, began, error: undefined, doubt: undefined });
  if (primary !== undefined) resolve(transition, primary, { status: "substituted", output });
  if (substitute !== undefined) resolve(transition, substitute, { status: "skipped" });
  if (undoes === undefined) return;
  transition.update(undoes, { status: "undone" });
  transition.record({ type: "undone", step: transition.path(undoes) });
}

/** A reused step gets back the status that it had in the earlier run. */
export function replayed(transition: Transition, position: number): void {
  const { replay, endedAt = transition.now, endedIn = transition.run.version } = transition.state(position);
  const substitute = transition.linked(position, "substitute");
  resolve(transition, position, { status: replay?.status, replay: undefined, endedAt, endedIn });
  if (substitute !== undefined && !isResolved(transition.state(substitute)))
    resolve(transition, substitute, { status: "skipped" });
}

export function skip(transition: Transition, position: number): void {
  const [primary, substitute, undoes] = (["primary", "substitute", "undoes"] as const).map((link) =>
    transition.linked(position, link),
  );
  if (primary !== undefined || undoes !== undefined)
    transition.update(position, { status: "skipped", endedAt: transition.now });
  if (undoes !== undefined) transition.record({ type: "passed_over", step: transition.path(undoes) });
  // Nothing replaces the step that failed, so its failure stands.
  else if (primary !== undefined) failRun(transition, primary, transition.state(primary).error ?? "");
  else {
    resolve(transition, position, { status: "skipped", output: "", items: undefined });
    if (substitute !== undefined) resolve(transition, substitute, { status: "skipped" });
  }
}

/** An undo that fails has no substitute, and ends nothing: a person decides. */
export function fail(transition: Transition, position: number, error: string): void {
  if (transition.step(position).undoes) {
    doubt(transition, position, error);
    return;
  }
  const substitute = transition.linked(position, "substitute");
  transition.update(position, {
    ...AWAKE,
    status: "failed",
    error,
    endedAt: transition.now,
    process: undefined,
    checkpoint: undefined,
  });
  if (substitute !== undefined && !transition.run.ending) transition.run.ready.push(substitute);
  else failRun(transition, position, error);
}

/** A side effect was cut short. It is neither retried nor substituted: a person decides. */
export function doubt(transition: Transition, position: number, cause: string): void {
  transition.update(position, { status: "in_doubt", error: cause });
  if (!transition.run.ending || settlesFirst(transition)) openWait(transition, position, { kind: "doubt", cause });
}

/** Gives a group its items, and starts the first. A retry with the same list goes on with the instances that it has. */
export function openGroup(transition: Transition, position: number, items: string[]): void {
  const { plan, run } = transition;
  const { items: earlier, doubt, began } = transition.state(position);
  const same = earlier?.length === items.length && earlier.every((item, i) => item === items[i]);
  const inherited = same
    ? doubt
    : (doubt ??
      positionsIn(plan, run, position)
        .map((each) => transition.state(each).doubt)
        .find(Boolean));
  if (!same && !addBlock(transition, position, items)) return;
  if (inherited !== undefined) spreadDoubt(transition, positionsIn(plan, run, position), inherited);
  const undone = transition.linked(position, "undo") !== undefined;
  pause(transition, position, "items", undefined, {
    doubt: undefined,
    began: undone ? (began ?? run.version) : undefined,
  });

  const { open, next, left } = unfinishedItems(run, position);
  run.progress = { ...run.progress, [position]: { next, left } };
  for (const item of open) startItem(transition, position, item);
  if (left === 0) closeGroup(transition, position);
}

function addBlock(transition: Transition, position: number, items: string[]): boolean {
  const { plan, run } = transition;
  const instance = at(run.instances, position);
  const total = run.steps.length + items.length * membersOf(instance).length;
  if (total > LIMITS.stepInstances) {
    fail(transition, position, transition.words.tooManyInstances(total));
    return false;
  }
  const block = { first: run.steps.length, count: items.length };
  run.instances = run.instances.concat(blockInstances(plan, position, instance, block));
  while (run.steps.length < total) run.steps.push(NOT_RUN);
  transition.update(position, { items, blocks: [...(transition.state(position).blocks ?? []), block] });
  return true;
}

function startItem({ plan, run }: Transition, group: number, item: number): void {
  run.ready.push(...itemAt(run, group, item).filter((position) => isReady(plan, run, position)));
}

function onItemFinished(transition: Transition, group: number): void {
  const { run } = transition;
  const { length } = transition.state(group).items ?? [];
  let { next = length, left = 1 } = run.progress[group] ?? {};
  while (next < length && isFinished(run, group, next)) next += 1;
  if (next < length) startItem(transition, group, next++);
  run.progress = { ...run.progress, [group]: { next, left: --left } };
  if (left === 0) closeGroup(transition, group);
}

function closeGroup(transition: Transition, group: number): void {
  const { plan, run, words } = transition;
  const { [group]: _, ...others } = run.progress;
  run.progress = others;
  // Templates read the list from the members, so this copy is only for people and scripts.
  const results = resultJson(plan, run, group, LIMITS.outputBytes);
  succeed(
    transition,
    group,
    results.length > LIMITS.outputBytes ? words.manyResults(transition.state(group).items?.length ?? 0) : results,
  );
}

/** Has each of these steps that is still to come ask a person before its side effect. */
export function spreadDoubt(transition: Transition, positions: readonly number[], cause: string): void {
  for (const position of positions) {
    const [step, state] = [transition.step(position), transition.state(position)];
    const ahead = (state.status === "not_run" || isActive(state)) && !state.replay && state.pause !== "items";
    if (ahead && (step.kind === "group" || hasSideEffects(step))) transition.update(position, { doubt: cause });
  }
}

/** The workflow's name stands in until the title can be rendered. */
export function retitle({ plan, run }: Transition): void {
  if (plan.title === undefined) return;
  try {
    run.title = clip(oneLine(render(plan.title, scopeOf(plan, run))), LIMITS.titleChars) || run.title;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
  }
}
