import { type Clock, DAY, HOUR } from "../base/clock.ts";
import type { Log } from "../base/log.ts";
import type { Card } from "../channel/card.ts";
import type { Place } from "../channel/inbound.ts";
import { isWithdrawn } from "../machine/wait.ts";
import type { AccessSource } from "../services/access/source.ts";
import type { Alert, BudgetAlert } from "../store/alert.ts";
import type { StoredAlert } from "../store/alerts.ts";
import type { Store, Write } from "../store/store.ts";
import { alertCard } from "./cards/alert.ts";
import type { Words } from "./cards/words.ts";

const GROUPED_FOR = HOUR;
const EARLIER_SHOWN = 4;

export interface DispatchParts {
  store: Store;
  clock: Clock;
  log: Log;
  access: AccessSource;
  say: Words;
}

/** Moves stored alerts to the ops chat. A repeat edits the card of the first, so a storm is one message with a count. */
export async function dispatchAlerts(parts: DispatchParts): Promise<void> {
  const { store, clock, log, access, say } = parts;
  for (let unsent = await store.alerts.unsent(100); unsent.length > 0; unsent = await store.alerts.unsent(100)) {
    for (const stored of unsent) {
      const { ops } = await access.current();
      const { alert } = stored;
      const post = ([batch, card]: [number, Card]) =>
        ops ? [store.outbox.enqueued({ place: ops, slot: `alert:${batch}:${ops.chat}`, card }, clock.now())] : [];
      if (alert.kind === "budget" && alert.closed) {
        const edits = (await closedCards(parts, stored.topic, alert, alert.closed)).flatMap(post);
        await store.commit([store.alerts.assigned(stored, NOWHERE), ...edits], false);
        continue;
      }
      log.warn(
        { alert },
        ops ? "Alerting the ops chat" : 'There is no ops chat to alert. Type "/meta ops here" in one',
      );
      const batch = (ops && (await store.alerts.batchOn(stored.topic, groupedSince(stored)))) ?? stored.seq;
      const { latest, count } = await store.alerts.batch(batch, EARLIER_SHOWN);
      const posts = post([batch, alertCard(say, alert, latest, count + 1)]);
      await store.commit([store.alerts.assigned(stored, ops ? batch : NOWHERE), ...posts], false);
    }
  }
}

/** The cards whose Top up button has lost its use now that a wait has closed, each with its batch. */
async function closedCards(
  { store, say }: DispatchParts,
  topic: string,
  { run, wait, scope, limitUsd }: BudgetAlert,
  closed: NonNullable<BudgetAlert["closed"]>,
): Promise<[number, Card][]> {
  // The button for the day's budget serves every run that waits for it, so it outlasts the end of one.
  const shared = scope === "day";
  if (
    shared &&
    isWithdrawn(closed) &&
    (await store.waits.heldByDayBudget()).some((held) => held.wait.limitUsd === limitUsd)
  )
    return [];
  const cards: [number, Card][] = [];
  for (const batch of await store.alerts.batchesSince(topic, closed.openedAt)) {
    const { latest, count } = await store.alerts.batch(batch, EARLIER_SHOWN + 1);
    const shown = latest.pop();
    if (shown?.alert.kind !== "budget") continue;
    const isOurs = shared
      ? startOfDay(shown.at) === startOfDay(closed.openedAt)
      : shown.alert.run.id === run.id && shown.alert.wait === wait;
    if (isOurs) cards.push([batch, alertCard(say, { ...shown.alert, closed }, latest, count)]);
  }
  return cards;
}

const startOfDay = (at: number) => at - (at % DAY);

/** The day's budget is spent once, however many runs meet it before midnight. */
const groupedSince = ({ alert, at }: StoredAlert) =>
  alert.kind === "budget" && alert.scope === "day" ? startOfDay(at) : at - GROUPED_FOR;

/** The batch of alerts that no card counts: they had no ops chat to go to, or only closed an earlier one. */
const NOWHERE = 0;

/** The write that tells of a run that could not start. With no ops chat, the chat that it was meant for is the only place to tell. */
export async function toldOf(
  alert: Alert,
  place: Place | undefined,
  say: Words,
  parts: Pick<DispatchParts, "store" | "clock" | "access">,
): Promise<Write> {
  const { store, clock } = parts;
  const access = await parts.access.current();
  return access.ops || !place || !access.serves(place.chat)
    ? store.alerts.raised(alert, clock.now())
    : store.outbox.enqueued({ place, card: alertCard(say, alert, [], 1) }, clock.now());
}
