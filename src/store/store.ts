import { join } from "node:path";
import type { Moment } from "../machine/events.ts";
import { AccessStore } from "./access.ts";
import { Alerts } from "./alerts.ts";
import { Audit } from "./audit.ts";
import { dropDeletedRuns } from "./backup.ts";
import { Cache } from "./cache.ts";
import { Decisions } from "./decisions.ts";
import { Deliveries } from "./deliveries.ts";
import { StoreError } from "./errors.ts";
import { Exchanges } from "./exchanges.ts";
import { closeHome, DATABASE_FILE } from "./home.ts";
import { Inbox } from "./inbox.ts";
import { Keys } from "./keys.ts";
import { type Memory, memoryOf } from "./memory.ts";
import { OutboxStore } from "./outbox.ts";
import { Phrases } from "./phrases.ts";
import { Postgres } from "./postgres/driver.ts";
import { Proposals } from "./proposals.ts";
import { takeUp } from "./restore.ts";
import { Retention } from "./retention.ts";
import { RunLocks } from "./run-locks.ts";
import { Runs } from "./runs.ts";
import { Schedules } from "./schedules.ts";
import { Sessions } from "./sessions.ts";
import { Spend } from "./spend.ts";
import { type Driver, Tables, type Wake, type Write } from "./sql.ts";
import { Sqlite } from "./sqlite/driver.ts";
import { Transcripts } from "./transcripts.ts";
import { type Day, trends } from "./trends.ts";
import { Uses } from "./uses.ts";
import { Volume } from "./volume.ts";
import { Waits } from "./waits.ts";
import { Workspaces } from "./workspaces.ts";

export type { Wake, Write };

/**
 * Everything that Baton keeps. Reads are queries. Changes are data: methods named in the past tense return `Write`s,
 * and `commit` applies a list of them, from any parts of the store, whole or not at all.
 */
export class Store extends Tables {
  readonly runs = new Runs(this.driver);
  readonly waits = new Waits(this.driver);
  readonly runLocks = new RunLocks(this.driver);
  readonly inbox = new Inbox(this.driver);
  readonly outbox = new OutboxStore(this.driver);
  readonly alerts = new Alerts(this.driver);
  readonly audit = new Audit(this.driver);
  readonly deliveries = new Deliveries(this.driver);
  readonly spend = new Spend(this.driver);
  readonly access = new AccessStore(this.driver);
  readonly phrases = new Phrases(this.driver);
  readonly exchanges = new Exchanges(this.driver);
  readonly proposals = new Proposals(this.driver);
  readonly decisions = new Decisions(this.driver);
  readonly cache = new Cache(this.driver);
  readonly transcripts = new Transcripts(this.driver);
  readonly keys = new Keys(this.driver);
  readonly sessions = new Sessions(this.driver);
  readonly uses = new Uses(this.driver);
  readonly schedules = new Schedules(this.driver);
  readonly retention = new Retention(this.driver);
  readonly volume = new Volume(this.driver);
  readonly workspaces = new Workspaces(this.driver);
  readonly locks = this.driver.locks;
  /** Set when several gateways can share this database. */
  readonly queue = this.driver.queue;
  /** False from a commit that the database could not take, until one succeeds. */
  writable = true;
  readonly #listeners = new Set<(wake: Wake) => void>();
  #foreignVersion: number | undefined;

  static open({ home, database }: { home: string; database: { url?: string } }): Store {
    closeHome(home);
    return new Store(database.url === undefined ? new Sqlite(join(home, DATABASE_FILE)) : new Postgres(database.url));
  }

  /** One that nobody needs after a crash, whatever database is configured. */
  static throwaway(home: string): Store {
    return new Store(new Sqlite(join(home, DATABASE_FILE), true));
  }

  constructor(driver: Driver) {
    super(driver);
    driver.onForeignWake?.((wake) => this.#wake(wake));
  }

  /** To be awaited before any run is read. Resolves with a notice when the database turns out to be a restored one. */
  async takeUp(home: string, moment: Moment): Promise<string | undefined> {
    const live = await takeUp(this.driver, home, moment);
    return live === undefined
      ? undefined
      : `The database was restored or moved. Its live runs (${live}) ask an admin before each side effect.`;
  }

  async scrub(): Promise<void> {
    await this.driver.scrub?.();
  }

  trends(now: number, days: number): Promise<Day[]> {
    return trends(this.driver, now, days);
  }

  memory(chat: string): Memory {
    return memoryOf(this.driver, chat);
  }

  /**
   * Rejects with `Conflict` when a guard fails, and with `StoreError` when the database cannot be written. Any commit
   * survives a crash of the process. A `durable` one also survives a power cut, and so does everything before it.
   */
  async commit(writes: readonly Write[], durable: boolean): Promise<void> {
    try {
      await this.driver.commit(writes, durable);
      this.writable = true;
    } catch (error) {
      if (error instanceof StoreError) this.writable = false;
      throw error;
    }
    for (const { wakes } of writes) if (wakes) this.#wake(wakes);
  }

  /** Tells of new work that this process has committed, or on PostgreSQL any. Returns a function that ends the subscription. */
  onWake(listener: (wake: Wake) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Whether another process may have committed, with no wake to say so, since this was last asked. */
  async changedElsewhere(): Promise<boolean> {
    const last = this.#foreignVersion;
    this.#foreignVersion = await this.driver.foreignVersion();
    return last !== this.#foreignVersion;
  }

  verify(): Promise<string[]> {
    return this.driver.verify();
  }

  backup(file: string): Promise<void> {
    return this.driver.backup(file);
  }

  /** Takes the runs that have been deleted since out of a backup. */
  dropDeletedRunsFrom(file: string): Promise<void> {
    return dropDeletedRuns(this.driver, file);
  }

  close(): Promise<void> {
    return this.driver.close();
  }

  #wake(wake: Wake): void {
    for (const listener of this.#listeners) listener(wake);
  }
}
