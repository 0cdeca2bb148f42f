import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { unescape as decoded } from "node:querystring";
import { DAY } from "../../base/clock.ts";
import { removeAttachments } from "../../engine/attach.ts";
import { ATTACHMENTS, chatsDir, familyDir, webFilesDir } from "../../machine/folders.ts";
import type { App } from "../app.ts";

type Parts = Pick<App, "store" | "clock" | "home" | "log" | "access" | "stopping">;

/** Far longer than any platform goes on redelivering an event. */
const BOOKKEEPING_KEPT = 30 * DAY;
const AT_ONCE = 50;

/** Deletes what has outlived its use. Runs are kept for ever unless `keepDays` is set. */
export async function keepHouse(parts: Parts, keepDays: number | undefined): Promise<void> {
  const { store, clock, home } = parts;
  const { retention } = store;
  const expired = clock.now() - (keepDays ?? Infinity) * DAY;
  const stale = clock.now() - BOOKKEEPING_KEPT;
  const passed = Math.max(expired, stale);
  await store.commit(
    [
      ...retention.bookkeepingDropped(stale),
      ...retention.passingTextDropped(passed),
      ...store.deliveries.dropped(passed, clock.now()),
      ...(keepDays === undefined ? [] : retention.requestsDropped(expired)),
      // An ops chat that was out of reach may be back.
      store.outbox.alertsRevived(),
      store.spend.idleHoldsCharged(),
    ],
    false,
  );
  for (const name of await olderThan(passed, webFilesDir(home))) await remove(join(webFilesDir(home), name));
  if (keepDays === undefined) return;
  await dropRuns(parts, expired);
  await dropChatFiles(parts, expired);
}

async function dropRuns(parts: Parts, before: number): Promise<void> {
  const { store, home, log } = parts;
  const { retention } = store;
  let runs = await retention.endedBefore(before, AT_ONCE);
  if (runs.length === 0) return;
  for (; runs.length > 0 && !parts.stopping; runs = await retention.endedBefore(before, AT_ONCE)) {
    await store.commit(
      runs.flatMap(({ id }) => retention.runDropped(id)),
      false,
    );
    for (const origin of runs.flatMap((run) => run.origin ?? [])) {
      await remove(familyDir(home, origin.family));
      await removeAttachments(origin, log);
    }
  }
  await store.commit([retention.unusedPlansDropped()], false);
}

/** In the workspaces that Baton made for chats: attachments that have no run, and all the rest with a chat's last turn. */
async function dropChatFiles(parts: Parts, before: number): Promise<void> {
  const { store, home, log, access } = parts;
  const current = await access.current();
  for (const name of await namesIn(chatsDir(home))) {
    if (parts.stopping) return;
    const workspace = join(chatsDir(home), name);
    const attachments = join(workspace, ATTACHMENTS);
    for (const family of await olderThan(before, attachments))
      if (!(await store.retention.has(family))) await removeAttachments({ workspace, family }, log);
    // A message's files arrive before its turn is stored.
    const inUse =
      (await namesIn(attachments)).length > 0 || (await store.retention.hasTurnsIn(current.current(decoded(name))));
    if (!inUse && (await changedAt(workspace)) < before) await remove(workspace);
  }
}

const remove = (path: string) => rm(path, { recursive: true, force: true });

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

const changedAt = async (path: string) => (await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity;

async function olderThan(time: number, folder: string): Promise<string[]> {
  const old: string[] = [];
  for (const name of await namesIn(folder)) if ((await changedAt(join(folder, name))) < time) old.push(name);
  return old;
}
