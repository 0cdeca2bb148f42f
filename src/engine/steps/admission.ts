/** What stands between a prepared step and its work: its gate, and then its lock. */

import type { JsonObject } from "../../base/json.ts";
import { at, distinct } from "../../base/lists.ts";
import { merged } from "../../base/merged.ts";
import type { Result } from "../../machine/events.ts";
import { nodeAt } from "../../machine/instances.ts";
import type { UndoTerms } from "../../machine/state.ts";
import { rendering } from "../../services/threads/templates.ts";
import { ADMIN_GATE, both, gateFor } from "../../workflow/plan.ts";
import { render } from "../../workflow/template/index.ts";
import type { Gate } from "../../workflow/vocabulary.ts";
import { type Demands, PermanentError, type Prepared, type StepContext } from "./context.ts";
import { foreseenUndo } from "./foresee.ts";
import { chosenQuorum, type GateParts, hasVotes } from "./gate.ts";
import { groupApproval } from "./group-approval.ts";
import { undoAhead } from "./undo.ts";

const LONGEST_KEY = 200;

/** The plan's gate for a step, with what today's rules add to it. */
function gateToday(
  { plan, run, position, step }: StepContext,
  { risky = false, admin, quorums }: Demands,
): Gate | undefined {
  const added = admin ? [...ADMIN_GATE.quorums, ...quorums] : quorums;
  const forRisk = gateFor(plan.steps, at(run.instances, position).index, risky);
  const raised = both(added.length > 0 ? { ...ADMIN_GATE, quorums: added } : undefined, forRisk, true);
  return both(raised && { ...raised, redo: undefined }, step.gate, true);
}

/** Whether a step has no gate or lock to pass, and no undo or group that could bring it one. */
export function goesStraightOn(context: StepContext, demands: Demands): boolean {
  const { run, position, step, state } = context;
  const plain = step.group === undefined && step.lock === undefined && nodeAt(run, position).undo === undefined;
  return plain && !state.replay && !gateToday(context, demands);
}

/** A step's gate is for its undo too. */
function withUndo(own: Demands, undo: Demands | undefined): Demands {
  if (!undo) return own;
  return {
    ...own,
    risky: own.risky || undo.risky,
    admin: own.admin || undo.admin,
    quorums: distinct([...own.quorums, ...undo.quorums]),
    reason: own.reason ?? undo.reason,
  };
}

/** Passes the gate, and then asks for the lock. Gives the attempt's result if it is not to go on to its work. */
export async function admit(
  context: StepContext,
  prepared: Prepared & { input: JsonObject },
  own: Demands,
  parts: GateParts,
  onUndo: (terms: UndoTerms | undefined) => void,
): Promise<Result | undefined> {
  const { step, state, run, scope } = context;
  const { access, home } = parts;
  const undo = state.replay ? undefined : await undoAhead(context, home);
  onUndo(undo?.terms);
  const demands = withUndo(own, undo?.demands);
  const subject = merged(prepared, { covered: undo && (await rendering(() => foreseenUndo(context))) });
  const inGroup = step.group === undefined || state.replay ? undefined : await groupApproval(subject, context, parts);
  const wanted = both(
    inGroup?.outdated,
    gateToday(context, { ...demands, risky: demands.risky && !inGroup?.vouches }),
    true,
  );
  if (wanted) {
    const today = await access.current();
    const quorums = await rendering(() => wanted.quorums.map((quorum) => chosenQuorum(quorum, context, today)));
    const gate = { ...wanted, quorums };
    const code = state.replay
      ? "again"
      : inGroup?.outdated
        ? "outdated"
        : step.unforeseen && !step.approval
          ? "unforeseen"
          : undefined;
    const members = !state.replay && prepared.members ? await prepared.members() : [];
    const covered = [...members, ...(subject.covered ?? [])];
    // A step with a checkpoint has passed its gate, and may since have changed the files that were approved.
    if (state.checkpoint === undefined || !(await hasVotes(gate, undefined, context, access)))
      await context.passGate(gate, { ...subject, covered, reason: demands.reason ?? (code && { code }) });
  }
  if (state.replay) return { type: "replayed" };
  const { lock } = step;
  if (lock === undefined || run.lock?.held) return undefined;
  if (run.origin.kind !== "workflow") throw new PermanentError("A plan that a model wrote can take no lock.");
  const key = await rendering(() => render(lock, scope).trim());
  if (key === "" || key.length > LONGEST_KEY)
    throw new PermanentError(`The key of its lock must have 1 to ${LONGEST_KEY} characters.`);
  return { type: "lock", key };
}
