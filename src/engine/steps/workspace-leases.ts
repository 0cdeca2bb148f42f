/**
 * Keeps runs that share a configured workspace out of each other's way. A run takes the workspace's turn when it first
 * needs a file, and has it until it waits or ends. What it writes goes on record, so that it never takes another run's
 * file for its own. Files have the system's time and other processes keep it too, so the injected clock is not used here.
 */

import { join, relative, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import picomatch from "picomatch";
import { giveWay } from "../../base/event-loop.ts";
import { Lanes } from "../../base/lanes.ts";
import { realPath } from "../../base/path-rules.ts";
import { isWithin } from "../../base/paths.ts";
import { ATTACHMENTS } from "../../machine/folders.ts";
import type { Run } from "../../machine/state.ts";
import { isAlive } from "../../services/process/group.ts";
import { Conflict } from "../../store/errors.ts";
import { HANDED_OVER, QUEUED } from "../../store/runs.ts";
import type { Store, Write } from "../../store/store.ts";
import type { WorkspaceLease } from "../../store/workspaces.ts";
import { hasStagedFiles, placeStagedFiles } from "../attach.ts";
import { type Paths, PermanentError } from "./context.ts";
import { contentHash, hasChanged, trackedFiles } from "./written-files.ts";

const WRITES_AT_ONCE = 2000;
const POLL_MS = 20;
const SURVIVOR_POLL_MS = 500;
/** A file's time may lag behind the clock by one tick of the kernel. */
const TICK_MS = 12;

export class WorkspaceLeases {
  readonly #store: Store;
  readonly #home: string;
  readonly #configured: string[];
  readonly #byRun = new Lanes();
  /** Runs that wait for a turn get it in the order in which they came. */
  readonly #byWorkspace = new Lanes();
  /** How many steps of this process are writing to each workspace. */
  readonly #writing = new Map<string, number>();
  /** Where the writes of one of them could not be put on record. */
  readonly #unrecorded = new Set<string>();

  constructor(store: Store, { home, workspaces }: { home: string; workspaces: Record<string, string> }) {
    this.#configured = Object.values(workspaces);
    this.#store = store;
    this.#home = home;
  }

  /** Resolves once it is the run's turn. Rejects if another run has overwritten one of its files among `reads`. */
  async enter(run: Run, reads: Paths, signal: AbortSignal): Promise<void> {
    const workspace = this.#outermost(run);
    await this.#byRun.run(run.id, async () => {
      const ours = (await this.#store.workspaces.turn(workspace))?.runId === run.id;
      if (!ours || !(await this.#take(workspace, run)))
        await this.#byWorkspace.run(workspace, async () => {
          while (!(await this.#take(workspace, run))) await pause(POLL_MS, undefined, { signal });
        });
      if (hasStagedFiles(run, this.#home)) await placeStagedFiles(run.origin, this.#home);
    });
    for (const { path, hash, by } of await this.#store.workspaces.overwritten(workspace, run.origin.family)) {
      await giveWay();
      if (
        !isAmong(join(workspace, path), reads, ownFolder(run)) ||
        hash === ((await contentHash(join(workspace, path))) ?? hash)
      )
        continue;
      throw new PermanentError(
        `Run ${by} shares this workspace, and overwrote ${path} after this run had written it. Start the workflow again.`,
      );
    }
  }

  /** Does work that may write, in the run's turn, and puts what it wrote on record. */
  async writing<T>(run: Run, writes: Paths, work: () => Promise<T>): Promise<T> {
    const { workspaces } = this.#store;
    const [workspace, { family }] = [this.#outermost(run), run.origin];
    const since = Date.now() - TICK_MS;
    const count = (change: number) => {
      this.#writing.set(workspace, (this.#writing.get(workspace) ?? 0) + change);
      return this.#writing.get(workspace);
    };
    await this.#store.commit([workspaces.writingBegan(workspace, family, since)], false);
    count(1);
    try {
      return await work();
    } finally {
      // What cannot be stored now is left for the next holder to record, as after a crash.
      await this.#record(workspace, family, since, writes, ownFolder(run)).catch(() => this.#unrecorded.add(workspace));
      if (count(-1) === 0 && !this.#unrecorded.has(workspace))
        await this.#store.commit([workspaces.writingEnded(workspace)], false).catch(() => {});
    }
  }

  /** Workspaces that lie inside one another have one turn between them. */
  #outermost(run: Run): string {
    const folders = this.#configured.map((folder) => realPath(folder) ?? folder);
    return folders.reduce((outer, folder) => (isWithin(folder, outer) ? folder : outer), ownFolder(run));
  }

  async #take(workspace: string, { id, origin: { family } }: Run): Promise<boolean> {
    const { workspaces } = this.#store;
    const last = await workspaces.turn(workspace);
    const another = last !== undefined && last.runId !== id;
    if (another && (await this.#isAtWork(last))) return false;
    if (another && (await this.#hasSurvivor(last))) return pause(SURVIVOR_POLL_MS, false);
    try {
      await this.#store.commit([workspaces.taken(workspace, { id, family }, last)], false);
    } catch (error) {
      if (error instanceof Conflict) return false;
      throw error;
    }
    const writes: Write[] = [];
    // A step that was cut off could not say what it had written.
    if (last?.writer && last.writingSince !== null && (another || !this.#writing.get(workspace))) {
      await this.#record(workspace, last.writer, last.writingSince, "any");
      this.#unrecorded.delete(workspace);
      writes.push(workspaces.writingEnded(workspace));
    }
    if (another && last.status === "ok") writes.push(...workspaces.forgotten(workspace, last.family));
    if (writes.length > 0) await this.#store.commit(writes, false);
    // So that the last holder's files are older than anything that this run is held to have written.
    if (another) await pause(2 * TICK_MS);
    return true;
  }

  async #isAtWork({ status, owner, resting }: WorkspaceLease): Promise<boolean> {
    if (status !== "running" || resting || owner === null || owner === QUEUED || owner === HANDED_OVER) return false;
    return this.#store.locks.isHeld(owner);
  }

  /** A program that outlives a crash goes on writing, until it ends or an admin settles its step. */
  async #hasSurvivor({ runId, writingSince }: WorkspaceLease): Promise<boolean> {
    const loaded = writingSince === null ? undefined : await this.#store.runs.load(runId);
    for (const { process } of loaded?.run.steps ?? []) if (process && (await isAlive(process))) return true;
    return false;
  }

  /** Puts on record what has been written since a moment, a batch of files at a time. */
  async #record(workspace: string, family: string, since: number, among: Paths, folder = workspace): Promise<void> {
    const skipped = [join(folder, ATTACHMENTS), realPath(this.#home)];
    const paths = among === "any" ? await trackedFiles(folder, skipped) : among.map((path) => realIn(folder, path));
    const writes: Write[] = [];
    for (const path of paths) {
      await giveWay();
      const hash = isWithin(workspace, path) && (await hasChanged(path, since)) && (await contentHash(path));
      if (hash) writes.push(...this.#store.workspaces.written(workspace, family, relative(workspace, path), hash));
      if (writes.length >= WRITES_AT_ONCE) await this.#store.commit(writes.splice(0), false);
    }
    if (writes.length > 0) await this.#store.commit(writes, false);
  }
}

const ownFolder = ({ origin }: Run) => realPath(origin.workspace) ?? origin.workspace;

const realIn = (workspace: string, path: string) => realPath(resolve(workspace, path)) ?? resolve(workspace, path);

function isAmong(file: string, names: Paths, folder: string): boolean {
  const takesIn = (name: string) =>
    isWithin(realIn(folder, name), file) ||
    picomatch.isMatch(relative(folder, file), [name, `${name}/**`], { dot: true });
  return names === "any" || names.some(takesIn);
}
