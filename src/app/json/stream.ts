/** A run's JSON in pieces. Its steps can hold more than fits in memory, or in one string. */

import { randomUUID } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import { giveWay } from "../../base/event-loop.ts";
import { at } from "../../base/lists.ts";
import type { Loaded } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import { contentJson, listedIn, type RunJson } from "./run.ts";

/** Longer texts leave the heap at once, and are written in slices. V8 would keep a hundred megabytes of spent ones. */
const SLICE = 16_384;

type Steps = RunJson["steps"];

/** What `write` makes of each of the `steps` in a run's JSON, once that has its input and its output. */
export async function* wholeSteps<Written>(
  store: Store,
  { plan, run }: Loaded,
  steps: Steps,
  write: (step: Steps[number]) => Written,
): AsyncGenerator<Written> {
  async function written(step: Steps[number], position: number): Promise<Written> {
    // A connection that keeps up never makes this wait, and chats must be answered meanwhile.
    await giveWay();
    const state = at(run.steps, position).unloaded && (await store.runs.steps.whole(run, position));
    return write(state ? { ...step, ...contentJson(at(run.instances, position).step, state) } : step);
  }
  for (const [i, position] of listedIn(plan, run).entries()) yield written(at(steps, i), position);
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
  function apart(step: Steps[number]) {
    const long: Buffer[] = [];
    const isLong = (value: unknown): value is string =>
      typeof value === "string" && value.length > SLICE && value.isWellFormed();
    const marked = (_: string, value: unknown) => (isLong(value) && long.push(Buffer.from(value)) ? mark : value);
    return { parts: JSON.stringify(step, marked, indent).replaceAll("\n", margin).split(mark), long };
  }
  let lead = head;
  for await (const { parts, long } of wholeSteps(store, loaded, steps, apart)) {
    for (const [i, part] of parts.entries()) {
      yield i === 0 ? lead + part : part;
      yield* escaped(long[i]);
    }
    lead = `,${margin}`;
  }
  yield steps.length > 0 ? tail : head + tail;
}

function* escaped(text: Buffer = Buffer.alloc(0)): Generator<string> {
  const decoder = new StringDecoder();
  for (let start = 0; start < text.length; start += SLICE)
    yield JSON.stringify(decoder.write(text.subarray(start, start + SLICE))).slice(1, -1);
}
