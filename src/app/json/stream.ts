/** A run's JSON in pieces. Its steps can hold more than fits in memory, or in one string. */

import { randomUUID } from "node:crypto";
import { giveWay } from "../../base/event-loop.ts";
import { at } from "../../base/lists.ts";
import type { Loaded } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import { contentJson, listedIn, type RunJson } from "./run.ts";

/** Long texts are written in slices, which are soon collected. Whole, their copies would pile up. */
const SLICE = 16_384;
const SLICES = new RegExp(`.{1,${SLICE}}[\\udc00-\\udfff]?`, "gs");

type Steps = RunJson["steps"];

/** The `steps` of a run's JSON, one at a time, each with its input and its output. */
export async function* wholeSteps(store: Store, { plan, run }: Loaded, steps: Steps): AsyncGenerator<Steps[number]> {
  for (const [i, position] of listedIn(plan, run).entries()) {
    // A connection that keeps up never makes this wait, and chats must be answered meanwhile.
    await giveWay();
    const state = at(run.steps, position).unloaded && (await store.runs.steps.whole(run, position));
    yield state ? { ...at(steps, i), ...contentJson(at(run.instances, position).step, state) } : at(steps, i);
  }
}

/** Together the pieces are what `JSON.stringify` would give for the whole run, or for its steps alone. */
export async function* jsonPieces(
  store: Store,
  loaded: Loaded,
  json: { steps: Steps } | Steps,
  indent = 0,
): AsyncGenerator<string> {
  const [mark, steps] = [randomUUID(), Array.isArray(json) ? json : json.steps];
  const frame = JSON.stringify(Array.isArray(json) ? [mark] : { ...json, steps: [mark] }, null, indent);
  const [head = "", tail = ""] = frame.split(`"${mark}"`);
  const margin = /\n *$/.exec(head)?.[0] ?? "";
  let lead = head;
  for await (const step of wholeSteps(store, loaded, steps)) {
    const long: string[] = [];
    const marked = (_: string, value: unknown) =>
      typeof value === "string" && value.length > SLICE && long.push(value) ? mark : value;
    const parts = (lead + JSON.stringify(step, marked, indent).replaceAll("\n", margin)).split(mark);
    for (const [i, part] of parts.entries()) {
      yield part;
      for (const slice of long[i]?.match(SLICES) ?? []) yield JSON.stringify(slice).slice(1, -1);
    }
    lead = `,${margin}`;
  }
  yield steps.length > 0 ? tail : head + tail;
}
