/** Runs as scripts see them. These shapes are public: add to them, and never change what is there. */

import { mapInSlices } from "../../base/event-loop.ts";
import type { Json } from "../../base/json.ts";
import { localize } from "../../base/language.ts";
import { at } from "../../base/lists.ts";
import type { Entry } from "../../machine/events.ts";
import { instanceOf, itemName, linked, nodeAt, pathAt, positionsIn, stepAt } from "../../machine/instances.ts";
import { SECRET } from "../../machine/scope.ts";
import { type Ending, hasEnded, type Run, type StepState, shownStatus } from "../../machine/state.ts";
import { undoOutcomes } from "../../machine/undo.ts";
import { isOpen, waitCode } from "../../machine/wait.ts";
import type { Loaded, RunSummary } from "../../store/runs.ts";
import { sumTotals, type Total } from "../../store/spend.ts";
import type { Store } from "../../store/store.ts";
import type { Plan, PlanStep } from "../../workflow/plan.ts";
import { iso } from "./time.ts";
import { stepWaitingFor, waitingFor } from "./waiting.ts";

function errorOf(ending: Ending | undefined): string | null {
  if (!ending) return null;
  if (ending.status === "failed") return ending.reason ?? "";
  if (ending.status === "expired") return `Nobody answered step ${ending.step} in time.`;
  return `${ending.status === "rejected" ? "Rejected" : "Cancelled"} by ${ending.by?.name}${ending.reason ? `: ${ending.reason}` : "."}`;
}

export function summaryJson({
  id,
  name,
  title,
  status,
  origin,
  ending,
  createdAt,
  updatedAt,
}: Omit<RunSummary, "seq">) {
  return {
    id,
    name,
    title: title ?? name,
    status,
    error: errorOf(ending),
    failed_step: (ending?.status === "failed" && ending.step) || null,
    chat: origin.place.chat,
    requester: origin.requester.id,
    requester_name: origin.requester.name,
    on_behalf_of: origin.onBehalfOf?.id ?? null,
    on_behalf_of_name: origin.onBehalfOf?.name ?? null,
    retry_of: origin.retryOf ?? null,
    created_at: iso(createdAt),
    updated_at: iso(updatedAt),
  };
}

export const listedJson = (run: RunSummary) => ({ ...summaryJson(run), retried_as: run.retriedAs ?? null });

/** `cost_usd` is null when no call had a price: unpriced is not free. */
export function usageJson({ calls, inputTokens, outputTokens, costUsd, unpriced }: Total) {
  const cost_usd = calls > 0 && unpriced === calls ? null : Number(costUsd.toFixed(8));
  return { calls, input_tokens: inputTokens, output_tokens: outputTokens, cost_usd, unpriced_calls: unpriced };
}

function historyJson({ at: time, type, step, by, hash, detail }: Entry) {
  return {
    at: iso(time),
    type,
    step: step ?? null,
    by: by?.id ?? null,
    by_name: by?.name ?? null,
    hash: hash ?? null,
    detail: detail ?? null,
  };
}

function waitsJson({ run }: Loaded) {
  return run.waits.filter(isOpen).map((wait) => ({
    code: waitCode(run.id, wait.number),
    kind: wait.kind,
    step: pathAt(run, wait.step),
    chat: wait.place.chat,
    expires_at: iso(wait.expiresAt),
    ...(wait.kind === "form" && {
      fields: wait.sheet.fields.map(({ name, type, required, prompt }) => ({ name, type, required, prompt })),
    }),
    ...(wait.kind === "approval" && {
      arguments: wait.content.args,
      covers: (wait.content.acts ?? []).map(({ label, items, action, args, undo = false }) => ({
        label: localize(label, run.origin.language),
        items,
        action,
        arguments: args,
        undo,
      })),
      hash: wait.content.hash,
      votes: wait.votes.map(({ by }) => by.id),
    }),
  }));
}

/** Once a run has begun to undo: its steps by what became of their side effects, newest first. */
function undoJson(loaded: Loaded) {
  const { run } = loaded;
  if (run.phase !== "undo" && !hasEnded(run)) return null;
  const { undone, passedOver, abandoned } = undoOutcomes(loaded);
  if (run.phase !== "undo" && undone.length + passedOver.length + abandoned.length === 0) return null;
  const paths = (positions: number[]) => positions.map((position) => pathAt(run, position));
  return { undone: paths(undone), passed_over: paths(passedOver), left: paths(abandoned) };
}

function lockJson({ lock }: Run) {
  if (!lock) return null;
  const { key, held = false, behind } = lock;
  const holder = behind ? { id: behind.run, title: behind.title, requester_name: behind.requester.name } : null;
  return { key, held, holder, ahead: behind?.ahead ?? 0 };
}

/** Every step and member of a group, and each undo that was due. */
export const listedIn = (plan: Plan, run: Run) =>
  positionsIn(plan, run).filter(
    (position) => !stepAt(run, position).undoes || at(run.steps, position).status !== "not_run",
  );

export const filesOf = (run: Run) => run.steps.flatMap(({ files }) => files ?? []);

export function contentJson({ secret }: PlanStep, { status, input, output }: StepState) {
  const hidden = secret && (output !== undefined || status === "ok" || status === "undone");
  return { input: input ?? null, output: hidden ? SECRET : (output ?? null) };
}

export async function runJson(store: Store, loaded: Loaded) {
  const { plan, run } = loaded;
  const totals = await store.spend.byStep(run.id);
  const byStep = new Map(totals.map((total) => [total.step, total]));
  const steps = await mapInSlices(listedIn(plan, run), (position) => {
    const [state, { step, path: id, group, item }] = [at(run.steps, position), at(run.instances, position)];
    const pathOf = (other: number | undefined) => (other === undefined ? null : pathAt(run, other));
    const looping = group !== undefined && id.startsWith(`${pathAt(run, group)}[`);
    const itemJson = looping ? (at(run.steps, group).items?.[item] ?? "null") : undefined;
    return {
      id,
      kind: step.kind,
      label: localize(step.label, run.origin.language),
      depends_on: nodeAt(run, position).needs.map((need) => pathAt(run, instanceOf(plan, run, position, need))),
      on_failure: pathOf(linked(plan, run, position, "substitute")),
      group: pathOf(group),
      item: JSON.parse(itemJson ?? "null") as Json,
      item_number: looping ? item + 1 : null,
      item_name: itemJson === undefined ? null : itemName(itemJson),
      undoes: pathOf(linked(plan, run, position, "undoes")),
      status: shownStatus(state),
      waiting_for: stepWaitingFor(state),
      ...contentJson(step, state),
      error: state.error ?? null,
      attempts: state.status === "not_run" || state.status === "skipped" ? 0 : (state.failures ?? 0) + 1,
      reused: state.reused ?? false,
      started_at: iso(state.startedAt),
      ended_at: iso(state.endedAt),
      ...usageJson(byStep.get(id) ?? sumTotals([])),
    };
  });
  const final_text = run.status === "ok" ? run.finalText : "";
  return {
    ...summaryJson(run),
    final_text,
    files: filesOf(run),
    waits: waitsJson(loaded),
    waiting_for: waitingFor(run),
    lock: lockJson(run),
    undo: undoJson(loaded),
    ...usageJson(sumTotals(totals)),
    steps,
  };
}

/** With its record. */
export async function fullRunJson(store: Store, loaded: Loaded) {
  const { id, inputs, version } = loaded.run;
  const history = (await store.runs.history(id)).map(historyJson);
  return {
    ...(await runJson(store, loaded)),
    version,
    request: inputs.user_message,
    retried_as: (await store.runs.retryOf(id)) ?? null,
    history,
  };
}

/** What a retry that has not been started would do. `outdated`: the workflow has changed since the earlier run. */
export function replayJson(plan: Plan, retry: Run, outdated: boolean) {
  const steps = listedIn(plan, retry).map((position) => {
    const [step, { reused, replay, doubt }] = [stepAt(retry, position), at(retry.steps, position)];
    const asks = reused
      ? [replay?.gate && "approval"]
      : [doubt && "doubt", step.gate && "approval", step.kind === "user_input" && "form"];
    return {
      id: pathAt(retry, position),
      label: localize(step.label, retry.origin.language),
      action: reused ? "reuse" : "run",
      asks: asks.filter((kind) => typeof kind === "string"),
    };
  });
  return { id: retry.origin.retryOf, name: plan.name, dry_run: true, outdated, steps };
}

export type RunJson = Awaited<ReturnType<typeof runJson>>;
