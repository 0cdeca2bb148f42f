/** Workflows' locks. The holder and the queue are columns of the runs themselves, and change only along with a run. */

import type { Person } from "../channel/inbound.ts";
import type { Origin, Run, RunLock } from "../machine/state.ts";
import { statement, Tables, type Write } from "./sql.ts";

/** The name of the write that lets only one run hold a key. */
export const LOCK_GUARD = "lock.take";

const wakes = { topic: "locks" } as const;
const join = statement(
  "lock.join",
  `UPDATE runs SET lock_key = ?, lock_turn = 1 + (SELECT coalesce(max(lock_turn), 0) FROM runs WHERE lock_key = ? AND lock_turn > 0) WHERE id = ?`,
  { wakes },
);
const take = statement(
  LOCK_GUARD,
  "UPDATE runs SET lock_turn = 0 WHERE id = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE lock_key = ? AND lock_turn = 0)",
  { guard: true, wakes },
);
const leave = statement("lock.leave", "UPDATE runs SET lock_key = NULL, lock_turn = NULL WHERE id = ?", { wakes });

/** The writes that follow from a change of a run's lock. */
export function lockWrites(id: string, was: RunLock | undefined, now: RunLock | undefined): Write[] {
  const write = now
    ? was
      ? now.held && !was.held && take(id, now.key)
      : join(now.key, now.key, id)
    : was && leave(id);
  return write ? [{ ...write, serial: `lock ${(now ?? was)?.key}` }] : [];
}

/** The holders of the keys that nobody is waiting for. */
const UNCONTESTED = `
  SELECT seq, id, name, chat, head, origin, lock_key FROM runs
  WHERE lock_turn = 0 AND lock_key NOT IN (SELECT lock_key FROM runs WHERE lock_turn > 0) ORDER BY lock_key`;

/** For each key that some run is waiting for: the holder, if there is one, and then those that wait, in their order. */
const QUEUES = `
  SELECT * FROM (
    SELECT seq, id, name, chat, head, origin, lock_key, lock_turn FROM runs WHERE lock_turn > 0
    UNION ALL
    SELECT seq, id, name, chat, head, origin, lock_key, lock_turn FROM runs
    WHERE lock_turn = 0 AND lock_key IN (SELECT lock_key FROM runs WHERE lock_turn > 0)
  ) AS queued ORDER BY lock_key, lock_turn, seq`;

export interface LockRequest extends Pick<Run, "id" | "name" | "title" | "lock"> {
  chat: string;
  requester: Person;
}

type Row = Record<"id" | "name" | "chat" | "head" | "origin" | "lock_key", string>;

export class RunLocks extends Tables {
  /** Each queue is a lock's holder, if it has one, and then the runs that wait for it. A lock that nobody waits for has none. */
  queues(): Promise<LockRequest[][]> {
    return this.#read(QUEUES);
  }

  /** Those queues, and then each other lock's holder. */
  async taken(): Promise<LockRequest[][]> {
    return [...(await this.queues()), ...(await this.#read(UNCONTESTED))];
  }

  async #read(sql: string): Promise<LockRequest[][]> {
    const queues = new Map<string, LockRequest[]>();
    for (const { id, name, chat, head, origin, lock_key: key } of await this.all<Row>(sql)) {
      const { title, lock } = JSON.parse(head) as Pick<Run, "title" | "lock">;
      const queue = queues.get(key) ?? [];
      queues.set(key, queue);
      queue.push({ id, name, chat, title, lock, requester: (JSON.parse(origin) as Origin).requester });
    }
    return [...queues.values()];
  }
}
