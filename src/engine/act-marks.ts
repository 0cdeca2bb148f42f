/**
 * A snapshot or a failover can take the database back in time, and leave the home as it was. So a run marks in the home
 * the version at which each of its side effects began. A stored run that is behind its marks has forgotten one.
 */
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { tried } from "../base/errors.ts";
import { readIfThere } from "../base/paths.ts";
import { familyDir } from "../machine/folders.ts";
import { hasEnded, type Run } from "../machine/state.ts";

/** A run and its retries count their versions on, so each of them also finds what a later one did. */
const fileOf = (home: string, { origin }: Run) => join(familyDir(home, origin.family), "acts");

/** To be called once that version is on disk. A home that cannot be written does not hold the step up. */
export function markAct(home: string, run: Run): void {
  const file = fileOf(home, run);
  tried(() => {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, `\n${run.version}`);
  });
}

/** The version that a run had reached, if that is beyond its own. */
export function lostVersion(home: string, run: Run): number | undefined {
  const marked = hasEnded(run) ? 0 : Number(readIfThere(fileOf(home, run)).split("\n").at(-1));
  return marked > run.version ? marked : undefined;
}
