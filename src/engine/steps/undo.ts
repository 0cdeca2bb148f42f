/** An undo asks for no approval of its own. It was shown at its step's gate, and must still be what was shown. */

import type { Result } from "../../machine/events.ts";
import { linked, nodeAt } from "../../machine/instances.ts";
import type { Run, UndoTerms } from "../../machine/state.ts";
import { type Plan, type PlanStep, skillsIn } from "../../workflow/plan.ts";
import type { Risk } from "../../workflow/vocabulary.ts";
import type { Act, Demands, StepContext } from "./context.ts";
import { codeHash } from "./gate.ts";

const ORDER: readonly (Risk | undefined)[] = ["low", "medium", "high"];

function actOf(plan: Plan, undo: PlanStep): Act | undefined {
  if (undo.kind === "tool_call") return { kind: "tool", name: undo.tool, args: undo.args };
  const skill = skillsIn(plan).get(undo.skill);
  return skill && { kind: "program", skill };
}

async function termsOf(act: Act | undefined, { risk = "low" }: Demands, home: string): Promise<UndoTerms> {
  return { risk, code: act && act.kind !== "tool" ? await codeHash(act.skill.dir, home) : "" };
}

/** What today's rules ask of a step's undo, as the step itself is about to begin. */
export async function undoAhead(
  context: StepContext,
  home: string,
): Promise<{ demands: Demands; terms: UndoTerms } | undefined> {
  const { plan, run, position } = context;
  const undo = plan.steps[nodeAt(run, position).undo ?? -1];
  if (!undo) return undefined;
  const act = actOf(plan, undo);
  const demands = await context.check(act);
  return { demands, terms: await termsOf(act, demands, home) };
}

/** The question for ops, if the undo has changed since its step began. Their Retry accepts it as it then is. */
export async function undoChanged(context: StepContext, demands: Demands, home: string): Promise<Result | undefined> {
  const { plan, run, position, step, state } = context;
  const agreed =
    (state.checkpoint as UndoTerms | undefined) ?? run.steps[linked(plan, run, position, "undoes") ?? -1]?.undoTerms;
  const { code, risk } = await termsOf(actOf(plan, step), demands, home);
  if (!agreed || (agreed.code === code && ORDER.indexOf(risk) <= ORDER.indexOf(agreed.risk))) return undefined;
  const cause =
    agreed.code === code
      ? `Its risk has risen from ${agreed.risk} to ${risk}`
      : `The files of ${step.skill} have changed`;
  return {
    type: "ask",
    question: { kind: "doubt", cause: `${cause} since the step began, so it was not run.` },
    checkpoint: { code, risk },
  };
}

/** Whether an undo that reads something undefined does so because its step ended without a result. */
export function lacksResult(plan: Plan, run: Run, position: number): "failed" | "marked" | undefined {
  const state = run.steps[linked(plan, run, position, "undoes") ?? -1];
  if (state?.marked) return "marked";
  return state && state.status !== "ok" ? "failed" : undefined;
}
