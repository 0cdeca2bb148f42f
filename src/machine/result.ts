/** Which output is the result of a run. */

import { at } from "../base/lists.ts";
import { graphOf, lastStep } from "../workflow/graph.ts";
import type { Plan } from "../workflow/plan.ts";
import { stepAt, topInstances } from "./instances.ts";
import type { Run } from "./state.ts";
import type { Transition } from "./transition.ts";
import { wholeStep } from "./unloaded.ts";

function speaks(run: Run, position: number): boolean {
  const { secret, undoes } = stepAt(run, position);
  return !secret && !undoes && /\S/.test(at(run.steps, position).output ?? "");
}

/** The workflow's own steps whose output can be shown as its result. */
export function spokenBy(plan: Plan, run: Run): number[] {
  return [...topInstances(plan).keys()].filter((position) => speaks(run, position));
}

/** The position of the step whose output is the result, unless no step has any. */
export function resultStep(plan: Plan, run: Run): number | undefined {
  const { finalText } = plan;
  const graph = graphOf(plan.steps);
  const endedIn = (position: number) => at(run.steps, position).endedIn ?? 0;
  const named = finalText.mode === "step" ? graph.positions.get(finalText.step) : undefined;
  return (
    [named, lastStep(graph)]
      .map((index) => graph.nodes[index ?? -1]?.offset ?? -1)
      .find((position) => position >= 0 && position < topInstances(plan).length && speaks(run, position)) ??
    spokenBy(plan, run)
      .sort((a, b) => endedIn(a) - endedIn(b))
      .at(-1)
  );
}

export function rawText({ plan, run, words }: Transition): string {
  const idle = run.steps.every(({ status }, position) => status === "skipped" || stepAt(run, position).undoes);
  const position = resultStep(plan, run);
  return (position !== undefined && wholeStep(run, position).output) || words.noOutput(run.origin.language, idle);
}

/** A lone output needs no summary, which spares a model call. */
export function wantsSummary(plan: Plan, run: Run): boolean {
  if (plan.finalText.mode !== "auto") return false;
  const done = spokenBy(plan, run).filter((position) => at(run.steps, position).status === "ok");
  let found = 0;
  // An output that was not loaded may yet turn out to be blank.
  return done.some((position) => /\S/.test(wholeStep(run, position).output ?? "") && ++found > 1);
}
