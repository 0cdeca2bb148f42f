/** The questions that runs have put to people, across runs. */
import { dueAt, isOpen, type Wait, type WaitOf } from "../machine/wait.ts";
import { CURRENT_CHAT } from "./access.ts";
import { statement, Tables, type Write } from "./sql.ts";

const saveWait = statement(
  "wait.save",
  `INSERT INTO waits (run_id, number, open_in, due_at, opened_at, closed_at, for_day, state)
   VALUES (?, ?, ${CURRENT_CHAT}, ?, ?, ?, ?, ?)
   ON CONFLICT (run_id, number) DO UPDATE
   SET open_in = excluded.open_in, due_at = excluded.due_at, closed_at = excluded.closed_at, state = excluded.state`,
);

export function waitSaved(runId: string, wait: Wait): Write {
  const times = [dueAt(wait) ?? null, wait.openedAt, wait.outcome?.at ?? null];
  const forDay = Number(wait.kind === "budget" && wait.scope === "day");
  return saveWait(runId, wait.number, isOpen(wait) ? wait.place.chat : null, ...times, forDay, JSON.stringify(wait));
}

export class Waits extends Tables {
  /** Runs that are waiting for an answer in this chat. */
  async askingIn(chat: string, limit: number): Promise<string[]> {
    const rows = await this.all<{ run_id: string }>("SELECT DISTINCT run_id FROM waits WHERE open_in = ? LIMIT ?", [
      chat,
      limit,
    ]);
    return rows.map((row) => row.run_id);
  }

  /** How many questions wait for a person, and since when the oldest has. */
  async open(): Promise<{ count: number; since?: number }> {
    const [row] = await this.all<{ count: number; since: number | null }>(
      "SELECT count(*) AS count, min(opened_at) AS since FROM waits WHERE open_in IS NOT NULL",
    );
    return { count: row?.count ?? 0, since: row?.since ?? undefined };
  }

  /** Runs with an open wait that has votes. */
  async partlyApproved(): Promise<string[]> {
    const rows = await this.all<{ run_id: string; state: string }>(
      "SELECT run_id, state FROM waits WHERE open_in IS NOT NULL",
    );
    return rows.flatMap((row) => ((JSON.parse(row.state) as Wait).votes.length > 0 ? row.run_id : []));
  }

  /** The open waits for the day's budget, oldest first, in one chat or in all. */
  async heldByDayBudget(chat?: string): Promise<{ runId: string; wait: WaitOf<"budget"> }[]> {
    const rows = await this.all<{ run_id: string; state: string }>(
      `SELECT run_id, state FROM waits
       WHERE open_in ${chat ? "= ?" : "IS NOT NULL"} AND for_day = 1 ORDER BY opened_at`,
      chat ? [chat] : [],
    );
    return rows.map((row) => ({ runId: row.run_id, wait: JSON.parse(row.state) as WaitOf<"budget"> }));
  }
}
