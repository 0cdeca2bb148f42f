/** What happens once to a database that is a copy of another, or whose home is now at another path. */

import { realpath } from "node:fs/promises";
import { advance } from "../machine/advance.ts";
import type { Moment } from "../machine/events.ts";
import { needsWorker } from "../machine/state.ts";
import { deliveriesRestored } from "./deliveries.ts";
import { Conflict } from "./errors.ts";
import { GATEWAY_LOCK } from "./locks.ts";
import { homeOf, pathsMoved } from "./relocate.ts";
import { HANDED_OVER, type Loaded, Runs } from "./runs.ts";
import { type Driver, statement, type Write } from "./sql.ts";
import { RESTORED, Volume } from "./volume.ts";

const settle = statement("restore.settle", `DELETE FROM facts WHERE name = '${RESTORED}'`, { guard: true });
/** One may have been signed out of since. */
const endSessions = statement("restore.sessions", "DELETE FROM sessions");
/** How many of the newest runs are asked where the home was, when the database has no mark. */
const MOST_ASKED = 200;

/** Resolves with how many live runs it has restored, and with nothing for a database that is where it always was. */
export async function takeUp(driver: Driver, home: string, moment: Moment): Promise<number | undefined> {
  // Not the store's own, which would go on to remember plans with the old paths in them.
  const runs = new Runs(driver);
  const volume = new Volume(driver);
  const mark = await volume.stored();
  const copy = (await driver.all("SELECT 1 FROM facts WHERE name = ?", [RESTORED])).length > 0;
  const was = mark?.home ?? (await homeOfRuns(driver, runs)) ?? home;
  // Any machine can reach a shared database, with any home. Only the installation's own files make that a move.
  const belongsHere = async () => !driver.queue || (mark !== undefined && (await volume.isAt(home, mark)));
  const moved = (await differ(was, home)) && (copy || ((await belongsHere()) && !(await isServedElsewhere(driver))));

  let restored: number | undefined;
  if (copy || moved) {
    const live = await liveRunsRestored(driver, runs, moment);
    const writes = [
      ...(copy ? [settle()] : []),
      ...(moved && mark ? [volume.moved(mark, home)] : []),
      endSessions(),
      deliveriesRestored(),
      ...live.flat(),
      ...(moved ? await pathsMoved(driver, was, home) : []),
    ];
    try {
      await driver.commit(writes, true);
    } catch (error) {
      if (error instanceof Conflict) return takeUp(driver, home, moment);
      throw error;
    }
    restored = live.length;
  }
  if (!mark && !driver.queue && (moved || !(await differ(was, home)))) await volume.mark(home);
  return restored;
}

async function differ(a: string, b: string): Promise<boolean> {
  const real = (path: string) => realpath(path).catch(() => path);
  return a !== b && (await real(a)) !== (await real(b));
}

/** A container and its host see one home at two paths. */
async function isServedElsewhere({ locks }: Driver): Promise<boolean> {
  return !locks.holds(GATEWAY_LOCK) && locks.isHeld(GATEWAY_LOCK);
}

async function homeOfRuns(driver: Driver, runs: Runs): Promise<string | undefined> {
  for (const { id } of await driver.all<{ id: string }>("SELECT id FROM runs ORDER BY seq DESC LIMIT ?", [
    MOST_ASKED,
  ])) {
    const loaded = await runs.load(id);
    const home = loaded && homeOf(loaded.run);
    if (home) return home;
  }
  return undefined;
}

async function liveRunsRestored(driver: Driver, runs: Runs, moment: Moment): Promise<Write[][]> {
  const writes: Write[][] = [];
  for (const { id } of await driver.all<{ id: string }>(
    "SELECT id FROM runs WHERE status IN ('running', 'awaiting_user')",
  )) {
    const loaded = await runs.load(id);
    if (loaded) writes.push(await runRestored(runs, loaded, moment));
  }
  return writes;
}

/** A run that was at work is handed over, so that whoever takes it starts its steps afresh. It goes on from `version`. */
export function runRestored(
  runs: Runs,
  loaded: Loaded,
  moment: Moment,
  version = loaded.run.version,
): Promise<Write[]> {
  return runs.steps.supplying(loaded.run, (run) => {
    const change = advance(loaded.plan, { ...run, version }, { type: "restore" }, moment);
    return runs.advanced(loaded, needsWorker(change.state) ? HANDED_OVER : null, change, undefined);
  });
}
