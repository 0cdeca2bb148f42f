import type { Clock } from "../base/clock.ts";
import { at, unique } from "../base/lists.ts";
import { FREEZE, titleOf } from "../machine/state.ts";
import { type Access, freezeOn } from "../services/access/access.ts";
import { Conflict } from "../store/errors.ts";
import { LOCK_GUARD } from "../store/run-locks.ts";
import { HANDED_OVER, QUEUED } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Engine } from "./engine.ts";

/** After this many crashes a run is tried alone, so that one that kills the process does not take the blameless with it. */
const SUSPECT_CRASHES = 2;
const DUE_AT_ONCE = 200;

/** Which runs a process looks after, beyond those it is working on. */
export type Duty =
  /** A gateway's. Among several, one `leads`, and does what must be done only once. */
  { leads(): boolean } | { chat: string } | { run: string } | undefined;

/** Does for runs what no event prompts: notices other processes' changes, adopts orphans, and keeps deadlines. */
export class Recovery {
  readonly #engine: Engine;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #duty: Duty;

  /** As they stood when frozen steps were last looked at. */
  #freezes = "";

  constructor({ engine, store, clock }: { engine: Engine; store: Store; clock: Clock }, duty: Duty) {
    this.#engine = engine;
    this.#store = store;
    this.#clock = clock;
    this.#duty = duty;
  }

  async keepDeadlines(): Promise<void> {
    const duty = this.#duty;
    if (!duty || ("leads" in duty && !duty.leads())) return;
    const due = await this.#store.runs.due(this.#clock.now(), DUE_AT_ONCE, "leads" in duty ? {} : duty);
    await Promise.all(due.map((runId) => this.#engine.send(runId, { type: "tick" })));
  }

  /** Counts open votes again once the groups have changed, in a chat or in the configuration. */
  async recount(access: Access): Promise<void> {
    const duty = this.#duty;
    if (!access.needsRecount || !duty || !("leads" in duty) || !duty.leads()) return;
    for (const runId of await this.#store.waits.partlyApproved()) await this.#engine.send(runId, { type: "tick" });
    await this.#store.commit([this.#store.access.votesCounted(access.membership)], false);
  }

  /** Lets the steps go on whose freeze has been lifted. One that another freeze still holds learns that one's reason. */
  async thaw(access: Access): Promise<void> {
    const duty = this.#duty;
    if (!duty || ("leads" in duty && !duty.leads())) return;
    const freezes = JSON.stringify(access.freezes);
    for (const run of await this.#store.runs.awaiting(FREEZE))
      if (this.#looksAfter(run) && (freezes !== this.#freezes || !freezeOn(run.name, access.freezes)))
        await this.#engine.send(run.id, { type: "nudge", key: FREEZE });
    this.#freezes = freezes;
  }

  /** Gives each free lock to the first run in its queue, and tells the others whom they are behind. */
  async passLocks(): Promise<void> {
    const duty = this.#duty;
    if (!duty || ("leads" in duty && !duty.leads())) return;
    for (const queue of await this.#store.runLocks.queues()) {
      const holder = at(queue, 0);
      for (const [ahead, run] of queue.entries()) {
        const known =
          run.lock?.held || (ahead > 0 && run.lock?.behind?.run === holder.id && run.lock.behind.ahead === ahead);
        if (known || !this.#looksAfter(run)) continue;
        const behind =
          ahead === 0 ? undefined : { run: holder.id, title: titleOf(holder), requester: holder.requester, ahead };
        await this.#engine.send(run.id, { type: "queue", behind }).catch((error: unknown) => {
          // Another process has given it to a run that came a moment earlier.
          if (!(error instanceof Conflict && error.write === LOCK_GUARD)) throw error;
        });
      }
    }
  }

  async sweep(): Promise<void> {
    const engine = this.#engine;
    const busy = await this.#store.runs.busy();
    const versions = new Map(busy.map(({ id, version }) => [id, version]));
    // A run can also be ours without our knowing, if the connection broke as that was committed.
    const own = unique([
      ...engine.active.keys(),
      ...busy.filter(({ owner }) => owner === engine.worker).map(({ id }) => id),
    ]);
    const stale = own.filter((id) => versions.get(id) !== engine.active.get(id)?.run.version);
    await Promise.all(stale.map((id) => engine.refresh(id)));

    const others = busy.filter((run) => run.owner !== engine.worker && this.#looksAfter(run));
    const alive = new Set<string>();
    for (const owner of unique(others.map((run) => run.owner)))
      if (owner !== QUEUED && owner !== HANDED_OVER && (await this.#store.locks.isHeld(owner))) alive.add(owner);
    const orphans = others.filter(({ owner }) => !alive.has(owner));
    const onTrial = [...engine.active.values()].some(({ run }) => run.crashes > SUSPECT_CRASHES);
    const suspect = onTrial ? undefined : orphans.find(({ crashes }) => crashes >= SUSPECT_CRASHES);
    const adopted = orphans.filter((run) => run.crashes < SUSPECT_CRASHES || run === suspect);
    await Promise.all(adopted.map(({ id, owner }) => engine.adopt(id, owner)));
  }

  #looksAfter({ id, chat }: { id: string; chat: string }): boolean {
    const duty = this.#duty;
    if (!duty) return false;
    return "leads" in duty || ("chat" in duty ? duty.chat === chat : duty.run === id);
  }
}
