import { localize } from "../../base/language.ts";
import { LIMITS } from "../../base/limits.ts";
import { at } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Card } from "../../channel/card.ts";
import {
  failedAt,
  groupsAt,
  isFinished,
  itemAt,
  linked,
  positionsIn,
  stepAt,
  topInstances,
} from "../../machine/instances.ts";
import {
  hasEnded,
  isActive,
  isQueued,
  isResolved,
  type Run,
  type StepStatus,
  shownStatus,
} from "../../machine/state.ts";
import { isOpen } from "../../machine/wait.ts";
import type { Lack } from "../../services/lack.ts";
import type { Preview } from "../../workflow/workflow.ts";
import { token } from "./actions.ts";
import { lines, moment, nameOf, type Text, t } from "./text.ts";
import type { RunView } from "./view.ts";
import type { Words } from "./words.ts";

export const MARKS: Record<StepStatus, string> = {
  not_run: "○",
  running: "▶",
  waiting: "⏸",
  ok: "✓",
  skipped: "↷",
  failed: "✗",
  substituted: "⇄",
  cancelled: "■",
  in_doubt: "?",
  undone: "↶",
};

const PROGRESS_ROWS = 16;

export function heading({ name, run, say }: RunView): Text {
  const phase = hasEnded(run) ? undefined : run.phase === "undo" ? say.run.undoing : run.ending && say.run.stopping;
  return t`*${name}* · ${phase ?? say.status[run.status]} · ‹${run.id}›`;
}

/** What holds the run up, or has stopped it, when its steps do not show that. */
export function standingOf(view: RunView): Text | undefined {
  const { run, say } = view;
  const { lock, ending } = run;
  if (lock?.behind)
    return say.run.behind(
      clip(lock.behind.title, LIMITS.titleChars),
      lock.behind.run,
      nameOf(lock.behind.requester),
      lock.behind.ahead,
    );
  const freeze = run.active.map((position) => at(run.steps, position).freeze).find(Boolean);
  if (freeze) return say.run.frozenBy(nameOf(freeze.by), clip(freeze.reason, 300));
  const failed = ending?.status === "failed" && !hasEnded(run) ? failedAt(run) : undefined;
  return failed === undefined ? undefined : say.run.stoppedAt(view.label(failed));
}

/** The steps that people would look for first: those that ask, then those at work, and then the one that failed. */
function focusOf(run: Run): number[] {
  const asking = run.waits.filter(isOpen).map(({ step }) => step);
  const working = run.active.filter((position) => at(run.steps, position).pause !== "items");
  return [
    ...asking,
    ...working.sort((a, b) => a - b),
    ...(run.ending?.status === "failed" ? [failedAt(run) ?? []].flat() : []),
  ];
}

function groupNote({ plan, run, say }: RunView, group: number): string | undefined {
  const [step, state] = [stepAt(run, group), at(run.steps, group)];
  if (step.kind !== "group" || !step.each || !state.items) return undefined;
  const all = state.items.length;
  const left = run.progress[group]?.left;
  if (left !== undefined) {
    const underWay = Math.min(left, step.parallel);
    return say.run.count(all - left, all) + (underWay > 1 ? `, ${say.run.underWay(underWay)}` : "");
  }
  const items = [...state.items.keys()];
  const holdsUndone = (position: number): boolean =>
    at(run.steps, position).status === "undone" ||
    (at(run.steps, position).items !== undefined && positionsIn(plan, run, position).some(holdsUndone));
  const undone = run.ending ? items.filter((item) => itemAt(run, group, item).some(holdsUndone)).length : 0;
  if (undone > 0) return say.run.countUndone(undone, all);
  return say.run.count(state.status === "ok" ? all : items.filter((item) => isFinished(run, group, item)).length, all);
}

/** How many of a group's items went on only because a substitute stood in for a step that had failed. */
function substitutedNote({ plan, run, say }: RunView, group: number): string | undefined {
  const [step, { items }] = [stepAt(run, group), at(run.steps, group)];
  if (step.kind !== "group" || !items || !plan.steps.some((each) => each.group && each.onFailure)) return undefined;
  const holdsFailure = (position: number): boolean => {
    const { status, lacking, items } = at(run.steps, position);
    return status === "substituted"
      ? !lacking
      : items !== undefined && positionsIn(plan, run, position).some(holdsFailure);
  };
  const count = items.filter((_, item) => itemAt(run, group, item).some(holdsFailure)).length;
  return count > 0 ? say.run.substituted(step.each && count) : undefined;
}

/** Without the advice in brackets, which is for the operator. */
const missing = (say: Words, lacks: readonly object[]) =>
  (lacks as Lack[]).map((lack) => say.lack(lack).replace(/ ?[(（].*[)）]$/, "")).join(say.who.and);

function stepLine(view: RunView, position: number): string {
  const { plan, run, say } = view;
  const state = at(run.steps, position);
  const undo = linked(plan, run, position, "undo");
  const undoing = undo !== undefined && (isActive(at(run.steps, undo)) || at(run.steps, undo).status === "in_doubt");
  const wait = run.waits.findLast((each) => (each.step === position || each.step === undo) && isOpen(each));
  const stoodIn = state.lacking && linked(plan, run, position, "substitute") !== undefined;
  const status = undoing ? "running" : stoodIn ? "skipped" : shownStatus(state);
  const notes = [
    groupNote(view, position),
    substitutedNote(view, position),
    status === "in_doubt" && say.run.inDoubt,
    status === "undone" && say.run.undone,
    undoing && say.run.undoing,
    stoodIn && say.run.notSetUp(missing(say, state.lacking ?? [])),
    state.pause === "sleep" && say.run.sleeping(moment(state.dueAt ?? 0)),
    state.pause === "event" && say.run.awaiting(moment(state.dueAt ?? 0)),
    state.pause === "freeze" && say.run.frozen,
    (state.pause === "lock" || isQueued(state)) && say.run.queued,
    state.pause === "delivery" && say.run.delivering,
    isActive(state) && state.deadline !== undefined && say.run.polling(moment(state.deadline)),
    wait && say.run.waitingFor(view.awaitedNames(wait)),
    state.reused && say.run.reused,
  ];
  const item = view.itemOf(position);
  const indent = "│ ".repeat(groupsAt(run, position).length);
  return [
    `${indent}${MARKS[status]} ${view.labelled(stepAt(run, position).label, item ? [item] : [])}`,
    ...notes.filter(Boolean),
  ].join(" · ");
}

/**
 * One line for each step. A group opens only the item that is in focus. A long plan shows the steps that need
 * attention, and those around the first of them.
 */
export function stepLines(view: RunView, most: number): string[] {
  const { plan, run, say } = view;
  /** For each group, the member that leads to the first step in focus. */
  const opened = new Map<number, number>();
  for (const position of focusOf(run).reverse()) {
    const chain = [position, ...groupsAt(run, position)];
    for (const [i, group] of chain.slice(1).entries()) opened.set(group, at(chain, i));
  }
  const statusAt = (position: number) => at(run.steps, position).status;
  const asking = new Set(
    run.waits.filter(isOpen).flatMap(({ step }) => [step, linked(plan, run, step, "undoes"), ...groupsAt(run, step)]),
  );
  const isShown = (position: number) => {
    const {
      step: { hidden, undoes },
      node: { primary, substitute },
    } = at(run.instances, position);
    const { status, lacking } = at(run.steps, position);
    if (undoes || (primary !== undefined && (status === "not_run" || status === "skipped"))) return false;
    const failed =
      ((status === "failed" || status === "substituted") && !(lacking && substitute !== undefined)) ||
      status === "in_doubt";
    return !hidden || failed || asking.has(position);
  };
  const all: number[] = [];
  const list = (positions: Iterable<number>) => {
    for (const position of positions) {
      if (!isShown(position)) continue;
      all.push(position);
      const inner = opened.get(position);
      if (inner !== undefined) list(itemAt(run, position, at(run.instances, inner).item));
    }
  };
  list(topInstances(plan).keys());

  const urgent = all
    .filter((position) => !isResolved(at(run.steps, position)) && statusAt(position) !== "not_run")
    .slice(0, most / 2);
  const room = most - urgent.length;
  const centre = urgent.length > 0 ? all.indexOf(at(urgent, 0)) : all.length;
  const from = Math.max(0, Math.min(centre - Math.floor(room / 2), all.length - room));
  const chosen = new Set([...urgent, ...all.slice(from, from + room)]);
  const shown = all.length <= most ? all : all.filter((position) => chosen.has(position));

  const earlier = shown.length > 0 ? all.indexOf(at(shown, 0)) : 0;
  const later = all.length - shown.length - earlier;
  return [
    ...(earlier > 0 ? [say.run.earlier(earlier)] : []),
    ...shown.map((position) => stepLine(view, position)),
    ...(later > 0 ? [say.more(later)] : []),
  ];
}

/** The one card of a run that is edited in place as it goes. */
export function progressCard(view: RunView): Card {
  const { run, say } = view;
  const { retryOf } = run.origin;
  return {
    body: [
      ...lines(heading(view), retryOf !== undefined && say.run.retryOf(retryOf), standingOf(view)),
      ...lines(...stepLines(view, PROGRESS_ROWS)),
    ],
    buttons:
      hasEnded(run) || run.phase === "undo"
        ? []
        : [{ label: say.buttons.cancel, token: token({ verb: "cancel", run: run.id }) }],
  };
}

export function previewCard({ run, say }: RunView, { outcome, fields, assumptions }: Preview): Card {
  const { language } = run.origin;
  const bullets = (title: string, items: string[]) =>
    items.some(Boolean)
      ? lines(
          t`*${title}*`,
          ...items
            .filter(Boolean)
            .slice(0, 20)
            .map((item) => `• ${clip(item, 300)}`),
        )
      : [];
  const fieldLines = fields.map((field) => {
    const fallback = localize(field.default, language);
    return localize(field.label, language) + (fallback ? ` (${say.form.default(fallback)})` : "");
  });
  return {
    body: [
      ...lines(clip(localize(outcome, language), 1000)),
      ...bullets(say.run.takes, fieldLines),
      ...bullets(
        say.run.assumes,
        assumptions.map((assumption) => localize(assumption, language)),
      ),
    ],
  };
}
