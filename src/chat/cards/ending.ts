import { at } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Block, Card } from "../../channel/card.ts";
import { parseMarkdown } from "../../channel/markdown.ts";
import { failedAt, linked, stepAt } from "../../machine/instances.ts";
import { resultStep } from "../../machine/result.ts";
import { type Ending, hasEnded } from "../../machine/state.ts";
import { undoOutcomes } from "../../machine/undo.ts";
import { wholeStep } from "../../machine/unloaded.ts";
import { capabilitiesOf } from "../../services/platforms.ts";
import type { UndoReport } from "../../store/alert.ts";
import type { Post } from "../../store/outbox.ts";
import { button, token } from "./actions.ts";
import { codeBlock, lines, nameOf, quoted, type Text, t } from "./text.ts";
import type { RunView } from "./view.ts";
import type { Words } from "./words.ts";

const EXCERPT_CHARS = 1200;
export const CAUSE_CHARS = 1000;

export function resultCard(view: RunView): Card {
  const { run, say } = view;
  const text = run.finalText;
  const head = lines(run.title !== undefined && t`✓ *${view.name}*`);
  const left = undoLines(say, { ...undoReport(view), undone: [] });
  if (text.length <= capabilitiesOf(run.origin.place.chat).inline.result)
    return { body: [...head, ...parseMarkdown(text), ...left] };
  return {
    body: [...head, ...parseMarkdown(clip(text, EXCERPT_CHARS)), ...lines(say.run.continuedInFile), ...left],
    files: [{ name: `result-${run.id}.md`, mime: "text/markdown", text }],
  };
}

/** The steps whose side effects were cut short, and have not been undone. */
export function unknownEffects(view: RunView): string[] {
  const { run } = view;
  return run.steps.flatMap(({ status, acted }, position) =>
    (status === "in_doubt" || (acted && status === "cancelled")) && !stepAt(run, position).undoes
      ? view.label(position)
      : [],
  );
}

const MOST_NAMED = 20;

/** Nothing for a run that has not ended, or whose workflow has no undo. */
export function undoReport(view: RunView): UndoReport {
  const { plan, run, say } = view;
  if (!hasEnded(run) || !plan.steps.some(({ undoes }) => undoes)) return {};
  const named = (positions: number[]) => [
    ...positions.slice(0, MOST_NAMED).map((position) => view.label(position)),
    ...(positions.length > MOST_NAMED ? [say.more(positions.length - MOST_NAMED)] : []),
  ];
  const { undone, passedOver, abandoned } = undoOutcomes(view);
  const stands = (position: number) => {
    const { began, status } = at(run.steps, position);
    return (
      began !== undefined &&
      status === "ok" &&
      !stepAt(run, position).undoes &&
      linked(plan, run, position, "undo") === undefined
    );
  };
  const noUndo = run.ending ? [...run.steps.keys()].filter(stands) : [];
  return { undone: named(undone), passedOver: named(passedOver), abandoned: named(abandoned), noUndo: named(noUndo) };
}

export function undoLines(
  { run: say }: Words,
  { undone = [], passedOver = [], abandoned = [], noUndo = [] }: UndoReport = {},
): Block[] {
  const line = (steps: string[], words: (steps: string) => Text) => steps.length > 0 && words(steps.join(", "));
  return lines(
    line(undone, say.wasUndone),
    line(passedOver, say.passedOver),
    line(abandoned, say.abandoned),
    line(noUndo, say.noUndo),
  );
}

/** When a substitute fails, the failure that it stood in for came first. */
function firstCause(view: RunView): Block[] {
  const { plan, run, say } = view;
  const failed = failedAt(run);
  const primary = failed === undefined ? undefined : linked(plan, run, failed, "primary");
  const { error, lacking } = run.steps[primary ?? -1] ?? {};
  return primary === undefined || lacking || !error
    ? []
    : [...lines(say.run.firstCause(view.label(primary))), ...codeBlock(shortCause(error))];
}

export const retryButton = (say: Words, run: string) => button(say.buttons.retry, { verb: "retry", run });

/** Keeps both ends of a long error: a program's last words usually name the cause. */
export function shortCause(cause: string): string {
  if (cause.length <= CAUSE_CHARS) return cause;
  return `${clip(cause, CAUSE_CHARS / 4)}\n${cause.slice((-CAUSE_CHARS * 3) / 4).replace(/^[\uDC00-\uDFFF]/, "")}`;
}

/** Tells a run's chat that it did not succeed, and why. */
export function endingCard(view: RunView, ending: Ending): Card {
  const { run, say, name } = view;
  const who = ending.by ? nameOf(ending.by) : "";
  const step = view.stoppedAt;
  const unknown = unknownEffects(view);
  const told = (...story: Block[][]) => [
    ...story.flat(),
    ...undoLines(say, undoReport(view)),
    ...lines(unknown.length > 0 && say.run.unknownEffects(clip(unknown.join(", "), 200))),
  ];
  const buttons = [retryButton(say, run.id)];
  switch (ending.status) {
    case "failed": {
      const head = lines(say.run.failed(name, run.id, step), say.run.requestedBy(view.requester));
      return { body: told(head, codeBlock(shortCause(ending.reason ?? "")), firstCause(view)), buttons };
    }
    case "expired":
      return { body: told(lines(say.run.expired(name, run.id, step ?? ""))), buttons };
    case "cancelled":
      return { body: told(lines(say.run.cancelled(name, run.id, who))) };
    case "rejected": {
      const body = told(lines(say.run.rejected(name, run.id, who)), quoted(clip(ending.reason ?? "", CAUSE_CHARS)));
      const wait = run.waits.find(({ outcome }) => outcome?.status === "rejected");
      // Where there are modals, the click itself has asked for the reason.
      if (!wait || ending.reason !== undefined || capabilitiesOf(wait.place.chat).modal) return { body };
      return {
        body: [...body, ...lines(say.run.addReason(who))],
        prompt: { token: token({ verb: "reason", run: run.id, wait: wait.number }), optional: true },
      };
    }
  }
}

/** The last word of a workflow's run. A result that a `notify` step has just posted in the same chat is not repeated. */
export function endingPosts(view: RunView): Post[] {
  const { plan, run } = view;
  const { place } = run.origin;
  if (run.ending) return [{ place, slot: `ending:${run.id}`, card: endingCard(view, run.ending) }];
  const last = resultStep(plan, run);
  const step = last === undefined ? undefined : stepAt(run, last);
  const here = last !== undefined && step?.kind === "notify" && (step.to === undefined || step.to === place.chat);
  const said = here && wholeStep(run, last).output === run.finalText && !undoReport(view).passedOver?.length;
  return said ? [] : [{ place, card: resultCard(view) }];
}
