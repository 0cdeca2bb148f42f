import { existsSync, renameSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import type { Clock } from "../base/clock.ts";
import type { Engine } from "../engine/engine.ts";
import { chatDir } from "../machine/folders.ts";
import { isOpen, type Wait } from "../machine/wait.ts";
import type { AccessSource } from "../services/access/source.ts";
import type { Loaded } from "../store/runs.ts";
import type { Store, Write } from "../store/store.ts";
import { RunView } from "./cards/view.ts";
import { waitPosts } from "./cards/waits.ts";

type AskParts = { store: Store; engine: Engine; clock: Clock; access: AccessSource };
export type MoveParts = AskParts & { home: string };

const MOST_RUNS = 50;

/** The runs that ask something in a chat, each with the waits that are open there. */
export async function askedIn(parts: AskParts, chat: string): Promise<(Loaded & { waits: Wait[] })[]> {
  const access = await parts.access.current();
  const found = [];
  for (const runId of await parts.store.waits.askingIn(chat, MOST_RUNS)) {
    const loaded = await parts.engine.load(runId);
    const waits = loaded?.run.waits.filter((wait) => isOpen(wait) && access.current(wait.place.chat) === chat);
    if (loaded && waits) found.push({ ...loaded, waits });
  }
  return found;
}

/** The writes that post a chat's open questions afresh, for when their cards are not there to be edited. */
export async function askAgain(parts: AskParts, chat: string): Promise<Write[]> {
  const { store, clock } = parts;
  const access = await parts.access.current();
  const writes: Write[] = [];
  for (const { waits, ...loaded } of await askedIn(parts, chat)) {
    for (const post of waits.flatMap((wait) => waitPosts(new RunView(loaded, access), wait))) {
      if (post.slot) writes.push(store.outbox.unlinked(post.slot));
      writes.push(store.outbox.enqueued({ ...post, place: access.placeNow(post.place) }, clock.now()));
    }
  }
  return writes;
}

/** Carries a chat's runs, rights, files and open questions over to its new id. */
export async function followMove(parts: MoveParts, from: string, to: string, extraWrites: Write[] = []): Promise<void> {
  const { store } = parts;
  const known = (await parts.access.current()).current(from) === to;
  moveFolder(chatDir(parts.home, from), chatDir(parts.home, to));
  await store.commit([...extraWrites, ...store.access.chatMoved(from, to)], true);
  if (!known) await store.commit(await askAgain(parts, to), false);
}

/** The old path stays as a link, because turns that have begun still work there. */
function moveFolder(from: string, to: string): void {
  if (!existsSync(from) || existsSync(to)) return;
  renameSync(from, to);
  symlinkSync(basename(to), from);
}
