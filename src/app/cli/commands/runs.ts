/** The commands that read the record of runs. */

import { clip, oneLine } from "../../../base/text.ts";
import { MARKS } from "../../../chat/cards/progress.ts";
import { costText, entryText } from "../../../chat/cards/status.ts";
import { dollars, flat, moment } from "../../../chat/cards/text.ts";
import { words } from "../../../chat/cards/words.ts";
import { REPLY_NAMES } from "../../../engine/launcher.ts";
import { type RunStatus, titleOf } from "../../../machine/state.ts";
import type { RunSummary } from "../../../store/runs.ts";
import { sumTotals, type Total } from "../../../store/spend.ts";
import { fullRunJson, listedJson, runJson, usageJson } from "../../json/run.ts";
import { jsonPieces, wholeSteps } from "../../json/stream.ts";
import { configOf, requireRun, withStore } from "../context.ts";
import { type Common, print, printPieces, report, table } from "../output.ts";

interface Filters extends Common {
  name?: string;
  chat?: string;
  status?: RunStatus;
  /** A length of time, in milliseconds. */
  since?: number;
  limit: number;
}

const sinceOf = ({ since }: Pick<Filters, "since">) => (since === undefined ? undefined : Date.now() - since);

async function listing(options: Filters, none: string, columns: (run: RunSummary) => string[]): Promise<void> {
  const filter = {
    ...options,
    statuses: options.status && [options.status],
    since: sinceOf(options),
    talk: Object.values(REPLY_NAMES).some((name) => name === options.name),
  };
  const runs = await withStore(configOf(options), (store) => store.runs.list(filter));
  report(
    options,
    runs.map(listedJson),
    () => table(runs.map((run) => [run.id, moment(run.createdAt), titleOf(run), ...columns(run)])) || none,
  );
}

export function list(options: Filters): Promise<void> {
  return listing(options, "No runs.", ({ status, origin }) => [status, origin.place.chat, origin.requester.name]);
}

export function failures(options: Filters): Promise<void> {
  return listing({ ...options, status: "failed" }, "No failures.", ({ ending }) => [
    ending?.step ?? "",
    clip(oneLine(ending?.reason ?? ""), 160),
  ]);
}

export function show(id: string, options: Common): Promise<void> {
  return withStore(configOf(options), async (store) => {
    const loaded = await requireRun(store, id);
    const { run } = loaded;
    const json = await fullRunJson(store, loaded);
    if (options.json) return printPieces(jsonPieces(store, loaded, json, 2));
    const history = await store.runs.history(run.id);
    const cost = costText(words.en, sumTotals(await store.spend.byStep(run.id)));
    print(
      [
        `${json.title} · ${json.status} · ${json.id}\nRequested by ${run.origin.requester.name} in ${json.chat}${json.retry_of ? `, as a retry of ${json.retry_of}` : ""}`,
        table(
          json.steps.map((step) => [MARKS[step.status], step.id, step.status, clip(oneLine(step.error ?? ""), 100)]),
        ),
        json.waits
          .map((wait) => `Step ${wait.step} is waiting in ${wait.chat} (${wait.kind}, code ${wait.code}).`)
          .join("\n"),
        history.map((entry) => flat(entryText(words.en, entry))).join("\n"),
        cost,
        json.files.map(({ path }) => `File: ${path}`).join("\n"),
        json.error ?? json.final_text,
      ]
        .filter(Boolean)
        .join("\n\n"),
    );
  });
}

export function steps(id: string, options: Common): Promise<void> {
  return withStore(configOf(options), async (store) => {
    const loaded = await requireRun(store, id);
    const { steps: listed } = await runJson(store, loaded);
    const part = (title: string, text: string | null) => (text ? `\n  ${title}:\n${text.replace(/^/gm, "    ")}` : "");
    async function* described(gap = "") {
      for await (const { id: step, kind, status, input, output, error } of wholeSteps(
        store,
        loaded,
        listed,
        (each) => each,
      )) {
        const given = input && Object.keys(input).length > 0 ? JSON.stringify(input, null, 2) : null;
        yield `${gap}${MARKS[status]} ${step} · ${kind} · ${status}${part("input", given)}${part("output", output)}${part("error", error)}`;
        gap = "\n\n";
      }
    }
    await printPieces(options.json ? jsonPieces(store, loaded, listed, 2) : described());
  });
}

function costCells(total: Total): string[] {
  const priced = total.unpriced < total.calls || total.calls === 0 ? dollars(total.costUsd) : "";
  const unpriced = total.unpriced === 0 ? "" : priced ? `and ${total.unpriced} unpriced` : "unpriced";
  return [String(total.calls), String(total.inputTokens), String(total.outputTokens), `${priced} ${unpriced}`.trim()];
}

export function cost(options: Common & Pick<Filters, "name" | "since">): Promise<void> {
  return withStore(configOf(options), async ({ spend }) => {
    const filter = { name: options.name, since: sinceOf(options) };
    const groups = {
      workflow: await spend.report("name", filter),
      model: await spend.report("model", filter),
      day: await spend.report("day", filter),
    };
    const total = sumTotals(groups.day);
    const json = Object.entries(groups).map(([by, rows]) => [
      `by_${by}`,
      rows.map((row) => ({ [by]: row.key, ...usageJson(row) })),
    ]);
    const rows = Object.entries(groups).flatMap(([by, each]) => [
      [`By ${by}`, "calls", "tokens in", "tokens out", "cost"],
      ...each.map((row) => [row.key, ...costCells(row)]),
      [],
    ]);
    report(options, { total: usageJson(total), ...Object.fromEntries(json) }, () =>
      total.calls === 0 ? "No model calls." : table([...rows, ["Total", ...costCells(total)]]),
    );
  });
}
