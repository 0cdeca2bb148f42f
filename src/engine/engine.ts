/**
 * The worker around the state machine: load a run, apply an event, commit what changed, then start what is due.
 *
 * A run is held in memory only while this process works on it. Every commit is guarded by the run's version, so other
 * processes may act on the same run: the loser of a race reads it again and applies its event to the winner's state.
 */

import type { Clock } from "../base/clock.ts";
import { Lanes } from "../base/lanes.ts";
import type { Log } from "../base/log.ts";
import { merged } from "../base/merged.ts";
import { advance } from "../machine/advance.ts";
import type { Advance, Moment, RunEvent } from "../machine/events.ts";
import { hasEnded, needsWorker, nextDue, type Run } from "../machine/state.ts";
import { NotLoaded } from "../machine/unloaded.ts";
import type { Access } from "../services/access/access.ts";
import { endGroup } from "../services/process/group.ts";
import { rendering } from "../services/threads/templates.ts";
import { Conflict } from "../store/errors.ts";
import { runRestored } from "../store/restore.ts";
import { HANDED_OVER, type Loaded, QUEUED, RUN_GUARD } from "../store/runs.ts";
import type { Store, Write } from "../store/store.ts";
import { graphOf } from "../workflow/graph.ts";
import type { Plan } from "../workflow/plan.ts";
import { lostVersion, markAct } from "./act-marks.ts";
import type { Performer } from "./job.ts";
import { noticesWithdrawn } from "./steps/notify.ts";
import { WORDING } from "./wording.ts";
import { WorkerPool } from "./worker-pool.ts";

/** One event and what it did to a run. `before` is absent for a new run. */
export interface Change extends Advance {
  plan: Plan;
  before?: Run;
}

/** Whether steps only went on to the next ones, which concerns nobody but whoever follows the run's progress. */
export function isRoutine({ before, state, changed, effects }: Change): boolean {
  const goesOn = before !== undefined && state.status === "running" && state.ending === undefined;
  return goesOn && changed.waits.length === 0 && effects.every(({ type }) => type === "start");
}

export interface EngineParts {
  home: string;
  store: Store;
  clock: Clock;
  log: Log;
  access(): Promise<Access>;
  performer: Performer;
  /** The cards and alerts that tell of a change. They commit with it. */
  narrate(change: Change, access: Access): Write[];
  /** This process's name as an owner of runs. Without one it does no work, and leaves that to the gateway. */
  worker?: string;
  /** Whether the work that an event calls for goes to whichever gateway claims it, instead of starting here. */
  shares?: boolean;
  /** Whether it lets go of a run that only sleeps. A command keeps its run, which needs its folder and variables. */
  releases?: boolean;
}

/** Writes that commit with an event, such as marking it handled. They make the commit durable. */
export type ExtraWrites = (change: Change) => Write[];

const momentOf = (access: Access, now: number): Moment => ({
  now,
  words: WORDING,
  ops: access.ops,
  actor: (person) => access.actor(person),
});

const hasBegun = ({ steps }: Run, position: number) => (steps[position]?.acted ?? steps[position]?.began) !== undefined;

export class Engine {
  readonly #parts: EngineParts;
  readonly #workers: WorkerPool;
  readonly #firstOwner: string;
  readonly #lanes = new Lanes();
  readonly #active = new Map<string, Loaded>();
  readonly #watchers = new Set<(loaded: Loaded) => void>();

  constructor(parts: EngineParts) {
    this.#parts = parts;
    this.#workers = new WorkerPool({
      ...parts,
      report: (runId, event) => this.send(runId, event),
      vacated: (runId) => this.#handOver(runId),
    });
    this.#firstOwner = parts.shares ? QUEUED : (parts.worker ?? QUEUED);
  }

  get worker(): string | undefined {
    return this.#parts.worker;
  }

  /** The runs that this process is working on. */
  get active(): ReadonlyMap<string, Loaded> {
    return this.#active;
  }

  async load(runId: string): Promise<Loaded | undefined> {
    return this.#active.get(runId) ?? this.#parts.store.runs.load(runId);
  }

  /** Stores a new run and starts its first steps. Only the `Launcher` calls this. */
  launch(plan: Plan, run: Run, start: Extract<RunEvent, { type: "start" }>, extra: Write[]): Promise<Change> {
    return this.#lanes.run(run.id, async () => {
      const { store, clock, narrate } = this.#parts;
      const access = await this.#parts.access();
      const moment = momentOf(access, clock.now());
      const lost = run.origin.retryOf && lostVersion(this.#parts.home, run);
      const first = await rendering(() =>
        lost
          ? advance(plan, { ...run, version: lost }, { ...start, restored: true }, moment)
          : advance(plan, run, start, moment),
      );
      const change = merged(first, { plan, before: undefined });
      const after = {
        plan,
        run: change.state,
        owner: this.#ownerOf(change.state, null),
      };
      await store.commit([...extra, ...store.runs.created(after, change), ...narrate(change, access)], true);
      this.#accept(after, change);
      return change;
    });
  }

  /**
   * Applies an event to a run. Resolves once the outcome is committed, or with nothing when there is no such run. A
   * caller with `extraWrites` may pass the run as it has just `read` it, since the commit checks the version.
   */
  async send(runId: string, event: RunEvent, extraWrites?: ExtraWrites, read?: Loaded): Promise<Change | undefined> {
    const usable = read?.owner === null && !lostVersion(this.#parts.home, read.run) ? read : undefined;
    const change = await this.#onLatest(
      runId,
      (loaded) => this.#apply(loaded, event, loaded.owner, extraWrites),
      usable,
    );
    for (const effect of change?.effects ?? [])
      if (effect.type === "raise-day-budget") await this.#shareTopUp(effect.toUsd);
    return change;
  }

  /** Takes over a run from `owner`, who is gone or is nobody. Does nothing if someone else got there first. */
  async adopt(runId: string, owner: string): Promise<void> {
    const { store, worker } = this.#parts;
    await this.#onLatest(runId, async (loaded) => {
      if (worker === undefined || this.#workers.stopping || loaded.owner !== owner) return;
      if (owner === QUEUED || !needsWorker(loaded.run)) return this.#claim(loaded, this.#ownerOf(loaded.run, worker));
      const charge = () => [store.spend.holdsCharged(runId)];
      await this.#apply(loaded, { type: "recover", crashed: owner !== HANDED_OVER }, worker, charge);
    });
  }

  /** Catches up with what another process did to a run. */
  async refresh(runId: string): Promise<void> {
    await this.#lanes.run(runId, () => this.#reload(runId));
  }

  /** Tells of each new state of a run that this process commits or notices. Returns a function that ends that. */
  watch(watcher: (loaded: Loaded) => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Resolves when this process has no step under way. */
  async idle(): Promise<void> {
    await this.#lanes.idle();
    await this.#workers.idle();
  }

  /** Begins no more work, and resolves when the side effects under way have ended. Events are still applied. */
  drain(graceMs: number): Promise<void> {
    return this.#workers.drain(graceMs);
  }

  /** Cuts off whatever is still under way, and leaves this process's runs to the next. */
  async stop(): Promise<void> {
    const { store, worker } = this.#parts;
    await this.#workers.stop();
    await this.idle();
    if (worker && this.#active.size > 0) await store.commit([store.runs.handedOver(worker)], true);
    this.#active.clear();
  }

  /** Lets another process go on with a run while this one waits for its others. If this fails, `stop` makes up for it. */
  #handOver(runId: string): void {
    this.#onLatest(runId, async (loaded) => {
      if (loaded.owner === this.#parts.worker) await this.#claim(loaded, HANDED_OVER);
    }).catch(() => {});
  }

  /** A day's budget is every run's. One that misses this word goes on at its own top-up, or at midnight. */
  async #shareTopUp(toUsd: number): Promise<void> {
    const { store, log } = this.#parts;
    try {
      for (const { runId } of await store.waits.heldByDayBudget())
        await this.send(runId, { type: "day-raised", toUsd });
    } catch (err) {
      log.error({ err }, "Other runs could not be told of a top-up");
    }
  }

  #onLatest<T>(runId: string, act: (loaded: Loaded) => Promise<T>, read?: Loaded): Promise<T | undefined> {
    return this.#lanes.run(runId, async () => {
      let loaded = this.#active.get(runId) ?? read ?? (await this.#reload(runId));
      while (loaded) {
        try {
          return await act(loaded);
        } catch (error) {
          if (error instanceof NotLoaded)
            loaded = { ...loaded, run: await this.#parts.store.runs.steps.supplied(loaded.run, error) };
          else if (error instanceof Conflict && error.write === RUN_GUARD) loaded = await this.#reload(runId);
          else throw error;
        }
      }
      return undefined;
    });
  }

  async #apply(
    loaded: Loaded,
    event: RunEvent,
    currentOwner: string | null,
    extraWrites?: ExtraWrites,
  ): Promise<Change> {
    const { store, clock, narrate, worker } = this.#parts;
    const { plan, run } = loaded;
    const access = await this.#parts.access();
    const now = clock.now();
    const change = merged(await rendering(() => advance(plan, run, event, momentOf(access, now))), {
      plan,
      before: run,
    });
    const extra = extraWrites?.(change);
    if (change.state === run) {
      // A refusal, too, must rest on the run as it is now.
      if (extra) await store.commit([store.runs.unchanged(run), ...extra], true);
      return change;
    }

    const owner = this.#ownerOf(change.state, currentOwner);
    // A question's card may render its step's arguments.
    const told =
      change.changed.waits.length > 0 ? await rendering(() => narrate(change, access)) : narrate(change, access);
    const writes = store.runs.advanced(loaded, owner, change, worker).concat(extra ?? [], told);
    if (change.state.ending && hasEnded(change.state)) writes.push(store.spend.holdsReleased(run.id));
    for (const effect of change.effects) {
      if (effect.type === "raise-day-budget") writes.push(store.spend.dayRaised(now, effect.toUsd));
      // Before the commit, so that a crash in between cannot forget a survivor.
      else if (effect.type === "reap") await endGroup(effect.process);
    }
    // Both the start and the end of a side effect must outlast a power cut.
    const touchesEffect = "attempt" in event && (hasBegun(run, event.step) || hasBegun(change.state, event.step));
    const erases = hasEnded(change.state) && !hasEnded(run) && graphOf(plan.steps).hasSecrets;
    writes.push(...noticesWithdrawn(change, store));
    await store.commit(writes, extra !== undefined || touchesEffect || erases);
    if (touchesEffect && event.type === "acting") markAct(this.#parts.home, change.state);
    if (erases)
      await store.scrub().catch((err: unknown) => this.#parts.log.warn({ err }, "The database's log was not emptied"));
    this.#accept({ plan, run: change.state, owner }, change);
    return change;
  }

  async #claim({ plan, run }: Loaded, owner: string | null): Promise<void> {
    const { store } = this.#parts;
    await store.commit([store.runs.claimed(run, owner)], false);
    const claimed = { plan, run: { ...run, version: run.version + 1 }, owner };
    this.#workers.align(claimed, this.#hold(claimed));
  }

  #ownerOf(run: Run, current: string | null): string | null {
    if (needsWorker(run) || (nextDue(run) ?? Infinity) <= run.updatedAt) return current ?? this.#firstOwner;
    const released = this.#parts.releases && current === this.#parts.worker;
    return run.status === "running" && !released ? current : null;
  }

  #accept(loaded: Loaded, { effects }: Change): void {
    this.#workers.follow(loaded, effects, this.#hold(loaded));
    for (const effect of effects) {
      if (effect.type !== "record" || !["launched", "recovered", "ended"].includes(effect.entry.type)) continue;
      this.#parts.log.info(
        { run: loaded.run.id, name: loaded.run.name, status: loaded.run.status },
        `Run ${effect.entry.type}`,
      );
    }
    for (const watcher of this.#watchers) watcher(loaded);
  }

  async #reload(runId: string): Promise<Loaded | undefined> {
    const loaded = await this.#parts.store.runs.load(runId);
    if (!loaded) {
      this.#active.delete(runId);
      return undefined;
    }
    const lost = lostVersion(this.#parts.home, loaded.run);
    if (lost) {
      await this.#restore(loaded, lost);
      return this.#reload(runId);
    }
    const wasActive = this.#active.has(runId);
    this.#workers.align(loaded, this.#hold(loaded));
    if (wasActive) for (const watcher of this.#watchers) watcher(loaded);
    return loaded;
  }

  /** Conflicts with another process's progress, which may also be all that had put the marks ahead. */
  async #restore(loaded: Loaded, lost: number): Promise<void> {
    const { store, clock, access, log } = this.#parts;
    try {
      await store.commit(await runRestored(store.runs, loaded, momentOf(await access(), clock.now()), lost), true);
    } catch (error) {
      if (error instanceof Conflict) return;
      throw error;
    }
    log.warn({ run: loaded.run.id }, "The database was rolled back. This run asks an admin before each side effect");
  }

  /** Keeps a run in memory for as long as this process owns it, and returns whether it does. */
  #hold(loaded: Loaded): boolean {
    const owned = loaded.owner === this.#parts.worker;
    if (owned) this.#active.set(loaded.run.id, loaded);
    else this.#active.delete(loaded.run.id);
    return owned;
  }
}
