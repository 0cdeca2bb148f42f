/** Approvals, doubts and top-ups. The state machine judges each act. This only carries it there and says how it went. */
import { clip } from "../base/text.ts";
import type { Change } from "../engine/engine.ts";
import { refusalFor } from "../machine/authority.ts";
import type { Decision, RunEvent } from "../machine/events.ts";
import { isForDay, isWithdrawn, type Wait } from "../machine/wait.ts";
import type { Loaded } from "../store/runs.ts";
import { type Action, type ActionOf, token } from "./cards/actions.ts";
import { rejectModal, wordsModal } from "./cards/modal.ts";
import { refusalText } from "./cards/status.ts";
import { lines, mention } from "./cards/text.ts";
import type { Turn } from "./turn.ts";
import { findWait, refuseStale, wordsOf } from "./visibility.ts";

export type DecisionAction = ActionOf<
  "approve" | "reject" | "reason" | "changes" | "again" | "done" | "abort" | "topup"
>;

const LONGEST_REASON = 4000;
const SETTLEMENTS = { again: "retry", done: "done", abort: "abort" } as const;

/** Sends an act to its run. A refusal is explained to the sender, and `accepted` is called otherwise. */
export function decide(
  turn: Turn,
  runId: string,
  event: RunEvent,
  accepted: (change: Change) => void = () => {},
): Promise<void> {
  return turn.send(runId, event, (change) => {
    if (change.refusal)
      turn.tell(refusalText(turn.viewForSender({ plan: change.plan, run: change.state }), change.refusal));
    else accepted(change);
  });
}

export async function onDecisionAction(turn: Turn, action: DecisionAction): Promise<void> {
  const found = await findWait(turn, action);
  if (!found) return refuseStale(turn);
  return decideOn(turn, (await stillWaiting(turn, found.wait)) ?? found, action, wordsOf(turn));
}

/** The button for the day's budget names one of the runs that wait. If that one has ended, another stands in. */
async function stillWaiting(turn: Turn, wait: Wait): Promise<(Loaded & { wait: Wait }) | undefined> {
  if (!isForDay(wait) || !isWithdrawn(wait)) return undefined;
  const held = await turn.store.waits.heldByDayBudget();
  const other = held.find((each) => each.wait.renewsAt === wait.renewsAt && each.wait.raiseToUsd === wait.raiseToUsd);
  return other && findWait(turn, { run: other.runId, wait: other.wait.number });
}

export async function decideOn(
  turn: Turn,
  found: Loaded & { wait: Wait },
  action: DecisionAction,
  words: string | undefined,
): Promise<void> {
  const { say, actor: by } = turn;
  const { run, wait } = found;
  const on = { wait: wait.number, by };
  const reason = words ? clip(words, LONGEST_REASON) : undefined;
  // In the wait's own chat its card shows the outcome to everybody.
  const confirm = () => {
    if (turn.event.type !== "click" && (turn.private || turn.access.current(wait.place.chat) !== turn.chat))
      turn.acknowledge(lines(say.approval.noted));
  };
  const tooLong = () => turn.tell(lines(say.approval.tooManyWords(LONGEST_REASON)));
  const vote = (choice: "approve" | "reject" | "changes"): Decision => ({ type: "vote", choice, reason, ...on });
  const modal = (verb: "reason" | "changes", label: string) =>
    wordsModal(
      say,
      { ...action, verb },
      { title: say.buttons[verb === "reason" ? "reject" : "changes"], label, required: verb === "changes" },
    );

  switch (action.verb) {
    case "approve":
    case "topup":
      return decide(turn, run.id, wait.kind === "budget" ? { type: "top-up", ...on } : vote("approve"), ({ state }) => {
        if (state.waits[wait.number]?.outcome) confirm();
        else if (turn.private) turn.acknowledge(lines(say.approval.counted));
      });
    case "reject":
      if (turn.event.type === "click" && turn.event.confirms && !refusalFor(run, wait, by)) {
        turn.receipt = { modal: rejectModal(say, action, turn.view(found).name, true) };
        return;
      }
      if (turn.event.type === "submit" && words && reason !== words) return tooLong();
      // Otherwise a veto takes effect at once. It must not wait for its reason while others reach the quorum.
      return decide(turn, run.id, vote("reject"), () => {
        if (turn.event.type !== "click") confirm();
        else if (turn.capabilities.modal) turn.receipt = { modal: modal("reason", say.approval.reasonLabel) };
        else if (turn.chat !== turn.access.current(run.origin.place.chat)) {
          askForWords(turn, { ...action, verb: "reason" }, lines(say.run.addReason(mention(by))));
        }
      });
    case "reason":
      return reason === undefined ? undefined : decide(turn, run.id, { type: "explain", reason, ...on });
    case "changes":
      // Cut short, the words would have the step make only some of the changes.
      if (words && reason !== words) return tooLong();
      // An act that will be refused goes straight through, so that it is refused now and on record.
      if (reason !== undefined || wait.kind !== "approval" || refusalFor(run, wait, by))
        return decide(turn, run.id, vote("changes"), () => confirm());
      if (turn.event.type !== "click") return turn.tell(lines(say.approval.needsWords));
      if (turn.capabilities.modal) turn.receipt = { modal: modal("changes", say.approval.changesLabel) };
      else askForWords(turn, action, lines(say.approval.askChanges(mention(by))));
      return;
    default:
      return decide(turn, run.id, { type: "settle", choice: SETTLEMENTS[action.verb], ...on });
  }
}

export function askForWords(turn: Turn, action: Action, body: Parameters<Turn["tell"]>[0]): void {
  turn.post({ body, prompt: { token: token(action) } });
}
