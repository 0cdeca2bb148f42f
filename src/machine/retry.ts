/** What a retry keeps of the run before it. */

import { at } from "../base/lists.ts";
import type { Person } from "../channel/inbound.ts";
import { after, before, graphOf, type Level, type Node, runOrder } from "../workflow/graph.ts";
import type { Plan, PlanStep } from "../workflow/plan.ts";
import { passedBy } from "./authority.ts";
import { blank } from "./create.ts";
import type { EarlierEffect, Moment } from "./events.ts";
import { itemAt, linked, pathAt, positionsIn, stepAt } from "./instances.ts";
import { isResolved, NOT_RUN, type Run, type StepState, type StepStatus } from "./state.ts";
import { personOf } from "./wait.ts";

/** A retry runs the workflow as the earlier run had it, or as its file is now. */
export const RETRY_VERSIONS = ["original", "current"] as const;
export type RetryVersion = (typeof RETRY_VERSIONS)[number];

/**
 * A new run that keeps what an earlier one finished soundly. Every other step starts afresh, with no approval carried
 * over. Its steps lie at the same positions, and its version goes on from the earlier run's. The steps that are `edited` run again, with all that follows them.
 */
export function createRetry(
  plan: Plan,
  earlier: Run,
  { id, by, edited }: { id: string; by: Person; edited?: ReadonlySet<string> },
  { now, words }: Moment,
): Run {
  const graph = graphOf(plan.steps);
  const order = runOrder(graph);
  // Positions that no group uses any more still have to be there.
  const steps = earlier.steps.map(({ blocks }): StepState => (blocks ? { ...NOT_RUN, blocks } : NOT_RUN));
  const was = (position: number) => at(earlier.steps, position);
  const anyIn = (position: number, has: (each: number) => unknown) =>
    [position, ...positionsIn(plan, earlier, position)].some(has);

  /** `anew`: their group runs again from its start. */
  function carry(level: Level, first: number, anew: boolean): void {
    const members = order.filter((index) => at(graph.nodes, index).level === level);
    const place = (index: number) => first + at(graph.nodes, index).offset;
    const siblings = (next: (node: Node) => number[], from: number[]) => {
      const reached = new Set(from);
      for (const index of reached)
        for (const other of next(at(graph.nodes, index)))
          if (at(graph.nodes, other).level === level) reached.add(other);
      return reached;
    };
    // A substitute runs again only by way of its primary.
    const those = (has: (position: number) => unknown) =>
      members.filter((index) => has(place(index))).map((index) => at(graph.nodes, index).primary ?? index);

    const wholly = those(
      (position) =>
        wasUndone(position) || isEdited(position) || earlier.ending?.redo?.includes(pathAt(earlier, position)),
    );
    const undone = those((position) => anyIn(position, (each) => wasUndone(each) || isEdited(each)));
    const following = [...wholly, ...undone].flatMap((index) =>
      after(at(graph.nodes, index)).filter((other) => at(graph.nodes, other).level === level),
    );
    const afresh = siblings(after, [...wholly, ...following]);
    const partly = [
      ...undone,
      ...those((position) => anyIn(position, (each) => stepAt(earlier, each).secret && was(each).status !== "skipped")),
    ];
    const askedAgain = siblings(before, [...siblings(after, undone)]);

    for (const index of members) {
      const [position, node] = [place(index), at(graph.nodes, index)];
      const status = was(position).replay?.status ?? was(position).status;
      const kept =
        isResolved({ ...NOT_RUN, status }) &&
        !anew &&
        !afresh.has(index) &&
        !partly.includes(index) &&
        node.undoes === undefined &&
        (node.primary === undefined || at(steps, place(node.primary)).reused);
      if (kept) {
        const gate =
          status !== "skipped" &&
          at(plan.steps, index).gate !== undefined &&
          (askedAgain.has(index) || was(position).replay?.gate === true);
        const waits = gate || node.needs.some((need) => !isResolved(at(steps, place(need))));
        steps[position] = reuse(position, status, waits && node.primary === undefined ? { status, gate } : undefined);
      } else steps[position] = startOver(position);
      const { inside } = node;
      if (inside)
        for (const item of (was(position).items ?? []).keys())
          carry(inside, at(itemAt(earlier, position, item), 0), anew || afresh.has(index));
    }
  }

  /** An edit of an undo takes nothing back. */
  function isEdited(position: number): boolean {
    const step = stepAt(earlier, position);
    return edited?.has(step.id) === true && !step.undoes;
  }

  /** An undo that was tried and then abandoned may have worked. */
  function wasUndone(position: number): boolean {
    const undo = earlier.steps[linked(plan, earlier, position, "undo") ?? -1];
    return was(position).status === "undone" || (undo?.status === "cancelled" && undo.began !== undefined);
  }

  function beganIn(position: number): StepState["beganIn"] {
    if (linked(plan, earlier, position, "undo") === undefined) return undefined;
    return was(position).beganIn ?? { id: earlier.id, createdAt: earlier.createdAt };
  }

  function reuse(position: number, status: StepStatus, replay: StepState["replay"]): StepState {
    const state = was(position);
    const passed = replay?.gate ? undefined : passedBy(earlier, position);
    return {
      ...state,
      status: replay ? "not_run" : status,
      replay,
      reused: true,
      passed,
      approved: undefined,
      endedIn: state.endedIn ?? 0,
      began: state.began,
      beganIn: beganIn(position),
    };
  }

  function startOver(position: number): StepState {
    const state = was(position);
    const { status, items, blocks, input, process, round = 0 } = state;
    const step = stepAt(earlier, position);
    if (step.undoes) return NOT_RUN;
    const again = earlier.ending?.redo ? "breach" : edited && "edited";
    const effect =
      status === "undone"
        ? undefined
        : wasUndone(position)
          ? "abandoned"
          : earlierEffect(step, state, step.secret && !isEdited(position) ? undefined : again);
    const doubt = effect ? words.earlierEffect(effect, earlier.id) : state.acted ? undefined : state.doubt;
    const done = status === "undone" || status === "ok" || state.replay?.status === "ok" || effect === "abandoned";
    if (doubt === undefined && !blocks && !done && round === 0) return NOT_RUN;
    return {
      ...NOT_RUN,
      items,
      blocks,
      round: round + Number(done),
      ...(doubt !== undefined && { doubt, input, process, beganIn: beganIn(position) }),
    };
  }

  carry(graph.top, 0, false);
  const key = steps.find(({ reused, lockKey }) => reused && lockKey !== undefined)?.lockKey;
  const origin = {
    ...earlier.origin,
    retryOf: earlier.id,
    retriedBy: personOf(by),
    since: earlier.origin.since ?? { at: earlier.createdAt },
  };
  return blank(
    plan,
    {
      version: earlier.version,
      id,
      origin,
      inputs: earlier.inputs,
      steps,
      lock: key === undefined ? key : { key, first: true },
    },
    now,
  );
}

/** A step that succeeded and depends on an undone one is meant to run again. After a breach or an edit that is only a guess. */
function earlierEffect(
  step: PlanStep,
  { status, acted, hadEffects }: StepState,
  again: "breach" | "edited" | undefined,
): EarlierEffect | undefined {
  const failed = status === "failed" || status === "substituted";
  if (status === "ok" && !again) return undefined;
  if (step.kind === "agent" && (hadEffects || (acted && failed))) return "calls";
  if (!acted) return undefined;
  if (!failed) return status === "ok" ? again : "interrupted";
  return step.kind === "skill_exec" && step.paid ? "paid" : undefined;
}
