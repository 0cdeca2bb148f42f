/** What is deleted, and when. Nothing here ever touches a run that is running or waiting. */

import { giveWay } from "../base/event-loop.ts";
import { at } from "../base/lists.ts";
import type { Place } from "../channel/inbound.ts";
import { isReply, type Origin } from "../machine/state.ts";
import type { Inputs } from "../workflow/inputs.ts";
import { statement, Tables, type Write } from "./sql.ts";

const ENDED = "status NOT IN ('running', 'awaiting_user')";

// The run goes first: its history may be deleted only once it is gone.
const dropRun = statement("prune.run", `DELETE FROM runs WHERE id = ? AND ${ENDED}`, { guard: true });
const dropParts = ["steps", "waits", "history", "spend", "exchanges", "decisions", "cache", "start_keys"].map((table) =>
  statement(`prune.${table}`, `DELETE FROM ${table} WHERE run_id = ?`),
);
const dropCards = statement("prune.cards", "DELETE FROM messages WHERE slot IN (?, ?) OR (slot >= ? AND slot < ?)");
const dropPlans = statement("prune.plans", "DELETE FROM plans WHERE hash NOT IN (SELECT plan FROM runs)");

const dropBookkeeping = [
  statement("prune.inbox", "DELETE FROM inbox WHERE at < ? AND event IS NULL"),
  statement(
    "prune.messages",
    "DELETE FROM messages WHERE at < ? AND (slot IS NULL OR slot LIKE 'list:%' OR slot LIKE 'alert:%' OR slot LIKE 'reply:%' OR slot LIKE 'install:%' OR slot LIKE 'budget:%')",
  ),
  statement("prune.keys", "DELETE FROM start_keys WHERE run_id = '' AND spent_at < ?"),
  statement("prune.outbox", "DELETE FROM outbox WHERE dead = 1 AND at < ?"),
  statement("prune.alerts", "DELETE FROM alerts WHERE at < ? AND batch IS NOT NULL"),
  statement("prune.chains", "DELETE FROM chains WHERE at < ?"),
];

const dropPassingText = [
  statement("prune.posts", "DELETE FROM outbox WHERE dead = 1 AND at < ? AND coalesce(slot, '') NOT LIKE 'alert:%'"),
  // A chat's newest revision stays, so that its count never starts again. So does a card of a run that still waits.
  statement(
    "prune.transcript",
    `DELETE FROM transcript WHERE at < ? AND rev < (SELECT max(rev) FROM transcript AS own WHERE own.chat = transcript.chat)
     AND NOT EXISTS (SELECT 1 FROM messages JOIN waits ON waits.open_in = messages.chat
       WHERE messages.chat = transcript.chat AND message_id = transcript.id AND slot LIKE 'wait:' || waits.run_id || '-%')`,
  ),
  statement("prune.drafts", "DELETE FROM proposals WHERE status = 'draft' AND at < ?"),
  statement("prune.phrases", "DELETE FROM phrases WHERE at < ?"),
];

const dropRequests = [
  statement("prune.uses", "DELETE FROM uses WHERE at < ?"),
  // Such as a message that triggered a workflow, or the copy with which a thread's history starts.
  statement(
    "prune.exchanges",
    "DELETE FROM exchanges WHERE at < ? AND NOT EXISTS (SELECT 1 FROM runs WHERE id = exchanges.run_id)",
  ),
];

const PAGE = 500;

/** A run, with what it has left outside its own record. */
export interface Trace {
  id: string;
  request: string;
  origin: Pick<Origin, "workspace" | "family">;
  talk: boolean;
  attached: boolean;
  /** The router or the cache holds its text. */
  routed: boolean;
}

export class Retention extends Tables {
  /** Runs that ended before a moment. `origin` is set when no retry still needs the run's files. */
  async endedBefore(time: number, limit: number): Promise<{ id: string; origin?: Origin }[]> {
    const rows = await this.all<{ id: string; origin: string; retries: number }>(
      `SELECT id, origin, (SELECT count(*) FROM runs AS later WHERE later.retry_of = runs.id) AS retries
       FROM runs WHERE ${ENDED} AND updated_at < ? ORDER BY seq LIMIT ?`,
      [time, limit],
    );
    return rows.map(({ id, origin, retries }) => ({
      id,
      origin: retries > 0 ? undefined : (JSON.parse(origin) as Origin),
    }));
  }

  /** The runs that were started in one chat or thread. */
  async startedIn({ chat, thread }: Place): Promise<Trace[]> {
    type Row = Record<"id" | "origin" | "inputs", string> & Record<"seq" | "routed", number>;
    const after = (seq: number) =>
      this.all<Row>(
        `SELECT seq, id, origin, inputs, (SELECT count(*) FROM decisions WHERE run_id = runs.id AND prompt <> '')
           + (SELECT count(*) FROM cache WHERE run_id = runs.id) AS routed
         FROM runs WHERE seq IN (SELECT seq FROM runs WHERE chat = ? AND seq > ? ORDER BY seq LIMIT ${PAGE}) ORDER BY seq`,
        [chat, seq],
      );
    const traces: Trace[] = [];
    for (let rows = await after(0); rows.length > 0; rows = await after(at(rows, rows.length - 1).seq)) {
      // SQLite answers without leaving the event loop, and a chat may have a great many runs.
      await giveWay();
      for (const { id, routed, ...row } of rows) {
        const stored = JSON.parse(row.origin) as Origin;
        const { place, workspace, family } = stored;
        if (place.thread !== thread) continue;
        const { user_message: request, files } = JSON.parse(row.inputs) as Inputs;
        traces.push({
          id,
          request,
          origin: { workspace, family },
          talk: isReply(stored),
          attached: files.length > 0,
          routed: routed > 0,
        });
      }
    }
    return traces;
  }

  has(runId: string): Promise<boolean> {
    return this.exists("SELECT 1 FROM runs WHERE id = ?", [runId]);
  }

  hasTurnsIn(chat: string): Promise<boolean> {
    return this.exists("SELECT 1 FROM runs WHERE chat = ? AND talk = 1 LIMIT 1", [chat]);
  }

  runDropped(id: string): Write[] {
    return [
      dropRun(id),
      ...dropParts.map((drop) => drop(id)),
      dropCards(`progress:${id}`, `ending:${id}`, `wait:${id}-`, `wait:${id}.`),
    ];
  }

  unusedPlansDropped(): Write {
    return dropPlans();
  }

  /** Keys of handled events, old prompts, and what was given up or sent long ago. */
  bookkeepingDropped(before: number): Write[] {
    return dropBookkeeping.map((drop) => drop(before));
  }

  /** The console's chats, composed drafts, the words of searches, and messages that were given up. */
  passingTextDropped(before: number): Write[] {
    return dropPassingText.map((drop) => drop(before));
  }

  /** What people asked for, where it is kept apart from any run. */
  requestsDropped(before: number): Write[] {
    return dropRequests.map((drop) => drop(before));
  }
}
