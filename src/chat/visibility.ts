/** Which runs and waits a turn can get at. A run out of reach looks exactly like one that does not exist. */

import { isAdmin } from "../machine/authority.ts";
import type { Run } from "../machine/state.ts";
import type { Wait } from "../machine/wait.ts";
import type { Loaded } from "../store/runs.ts";
import { WORDS } from "./cards/modal.ts";
import { lines } from "./cards/text.ts";
import { withQuotes } from "./quotes.ts";
import type { Turn } from "./turn.ts";

/** Strangers get nothing, except where the platform would otherwise show them an error. */
export function refuseStranger(turn: Turn): void {
  if (isAdmin(turn.actor)) turn.tell(lines(turn.say.admin.notAllowed));
  else if (turn.private) turn.tell(lines(turn.say.refusal.stranger));
}

/** The ops chat sees every run, and so does an admin when nobody else is reading. */
export function seesAll(turn: Turn): boolean {
  return turn.access.isOps(turn.chat) || (turn.event.direct && isAdmin(turn.actor));
}

export function sees(turn: Turn, run: Run): boolean {
  return turn.admitted && (seesAll(turn) || turn.access.current(run.origin.place.chat) === turn.chat);
}

/** An admin may act on any run from any admitted chat, without its contents being shown there. */
export function mayTouch(turn: Turn, run: Run): boolean {
  return sees(turn, run) || (turn.admitted && isAdmin(turn.actor));
}

export async function findWait(
  turn: Turn,
  target: { run: string; wait: number },
): Promise<(Loaded & { wait: Wait }) | undefined> {
  const loaded = await turn.load(target.run);
  const wait = loaded?.run.waits[target.wait];
  if (!loaded || !wait) return undefined;
  // A gate's own chat need not be admitted, so long as the run's is.
  const { access } = turn;
  const askedHere =
    access.current(wait.place.chat) === turn.chat && access.serves(access.current(loaded.run.origin.place.chat));
  return askedHere || mayTouch(turn, loaded.run) ? { ...loaded, wait } : undefined;
}

export function refuseStale(turn: Turn): void {
  if (turn.admitted || turn.private) turn.tell(lines(turn.say.refusal.stale));
}

/** The words that came with an act: a reply, or a one-field modal. A click has none. */
export function wordsOf(turn: Turn): string | undefined {
  const { event } = turn;
  if (event.type === "click") return undefined;
  return withQuotes(turn, (event.type === "message" ? event.text : (event.values[WORDS] ?? "")).trim(), "none");
}
