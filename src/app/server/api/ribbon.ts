/** The runs that are under way or have just ended, as they stand. */

import { MINUTE } from "../../../base/clock.ts";
import { localize } from "../../../base/language.ts";
import { at } from "../../../base/lists.ts";
import { topInstances } from "../../../machine/instances.ts";
import { hasEnded, type Run, shownStatus, titleOf } from "../../../machine/state.ts";
import type { Loaded } from "../../../store/runs.ts";
import type { App } from "../../app.ts";
import { waitingFor } from "../../json/waiting.ts";

const MOST = 12;
const LINGERS = 10 * MINUTE;

function entryOf({ plan, run }: Loaded) {
  const { id, name, status, version, origin } = run;
  const steps = topInstances(plan).flatMap(({ step: { undoes, label }, path }, position) =>
    undoes ? [] : { id: path, status: shownStatus(at(run.steps, position)), label: localize(label, origin.language) },
  );
  return {
    id,
    name,
    title: titleOf(run),
    status,
    version,
    chat: origin.place.chat,
    waiting_for: waitingFor(run),
    steps,
  };
}

export type RibbonEntry = ReturnType<typeof entryOf>;

type Shown = { entry: RibbonEntry; seq: number; updatedAt: number };

const isWaiting = ({ entry }: Shown) => Number(entry.status === "awaiting_user");
const isRunning = ({ entry }: Shown) => Number(entry.status === "running");

/** Reads a run again only when its version has moved. */
export class Ribbon {
  readonly #app: App;
  #known = new Map<string, Shown>();

  constructor(app: App) {
    this.#app = app;
  }

  /** Those that wait for a person, and then the newest. When there are too many, those that have ended go first. */
  async now(): Promise<RibbonEntry[]> {
    const { store, engine, clock } = this.#app;
    const lists = await Promise.all([
      store.runs.list({ statuses: ["running"], limit: MOST }),
      store.runs.list({ statuses: ["awaiting_user"], limit: MOST }),
      store.runs.list({ limit: MOST }),
    ]);
    const isFresh = (run: Pick<Run, "status">, updatedAt: number) =>
      !hasEnded(run) || updatedAt > clock.now() - LINGERS;
    // An old run is in none of the lists once it has ended, and whoever was watching it must see how.
    const wanted = new Map<string, { seq: number; version?: number }>();
    for (const [id, { entry, seq }] of this.#known)
      wanted.set(id, { seq, version: hasEnded(entry) ? entry.version : undefined });
    for (const run of lists.flat()) if (isFresh(run, run.updatedAt)) wanted.set(run.id, run);

    const found: Shown[] = [];
    for (const [id, { seq, version }] of wanted) {
      const known = this.#known.get(id);
      const loaded =
        known && known.entry.version === version ? known : (engine.active.get(id) ?? (await store.runs.load(id)));
      if (loaded)
        found.push("run" in loaded ? { entry: entryOf(loaded), seq, updatedAt: loaded.run.updatedAt } : loaded);
    }
    const ranked = found
      .filter(({ entry, updatedAt }) => isFresh(entry, updatedAt))
      .sort((a, b) => isWaiting(b) - isWaiting(a) || isRunning(b) - isRunning(a) || b.updatedAt - a.updatedAt);
    // Enough to hold all three lists, so that those which are not shown are not read again either.
    this.#known = new Map(ranked.slice(0, 4 * MOST).map((each) => [each.entry.id, each]));
    return ranked
      .slice(0, MOST)
      .sort((a, b) => isWaiting(b) - isWaiting(a) || b.seq - a.seq)
      .map(({ entry }) => entry);
  }
}
