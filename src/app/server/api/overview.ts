import { FREEZE, titleOf } from "../../../machine/state.ts";
import { freezeOn } from "../../../services/access/access.ts";
import type { LockRequest } from "../../../store/run-locks.ts";
import { dayOf } from "../../../store/spend.ts";
import type { App } from "../../app.ts";
import { deliveryJson, freezeJson } from "../../json/operations.ts";
import { iso } from "../../json/time.ts";

const DAYS = 14;
const DELIVERIES = 10;
const NAMED_IN_A_QUEUE = 10;

const briefly = (run: LockRequest) => ({ id: run.id, title: titleOf(run), requester_name: run.requester.name });

/** `queue` has the first of those that are `waiting`. */
function lockJson(runs: LockRequest[]) {
  const [holder, waiting] = [runs.find(({ lock }) => lock?.held), runs.filter(({ lock }) => !lock?.held)];
  return {
    key: runs[0]?.lock?.key ?? "",
    holder: holder ? briefly(holder) : null,
    waiting: waiting.length,
    queue: waiting.slice(0, NAMED_IN_A_QUEUE).map(briefly),
  };
}

export async function overviewJson(app: App) {
  const { store, channels, clock, redact } = app;
  const days = await store.trends(clock.now(), DAYS);
  const open = await store.waits.open();
  const frozen = await store.runs.awaiting(FREEZE);
  return {
    channels: [...channels.health()].map(([name, health]) => ({
      name,
      ok: health.ok,
      reason: health.ok ? null : redact(health.reason),
    })),
    /** By chat: `waiting` are still being tried, and `dead` were given up. */
    undelivered: (await store.outbox.backlog()).filter(({ error }) => error !== null),
    undelivered_alerts: await store.alerts.undelivered(),
    open_waits: { count: open.count, since: iso(open.since) },
    locks: (await store.runLocks.taken()).map(lockJson),
    freezes: (await store.access.freezes()).map((freeze) => ({
      ...freezeJson(freeze),
      held_runs: frozen.filter(({ name }) => freezeOn(name, [freeze])).length,
    })),
    /** Of this process alone. */
    queues: app.queues().map(([name, { slots, running, waiting }]) => ({
      name,
      slots: Number.isFinite(slots) ? slots : null,
      running,
      waiting,
    })),
    deliveries: (await store.deliveries.list(undefined, DELIVERIES)).map(deliveryJson),
    days: days.map(({ start, runs, failures, waits, waitedMs, costUsd, unpriced }) => ({
      day: dayOf(start),
      runs,
      failures,
      waits,
      mean_wait_seconds: waitedMs === null ? null : Math.round(waitedMs / 1000),
      cost_usd: Number(costUsd.toFixed(8)),
      unpriced_calls: unpriced,
    })),
  };
}

/** It is open to anyone, so it says what is wrong and never why. The log and `baton doctor` have the reasons. */
export async function healthOf({ channels, store }: App) {
  const word = (ok: boolean) => (ok ? "ok" : "degraded");
  const hearing = [...channels.health()];
  const undelivered = await store.alerts.undelivered().catch(() => undefined);
  // A quiet bot may write nothing for hours, so a fault that has passed would otherwise stay on show.
  if (!store.writable) await store.commit([store.phrases.kept("health", Date.now()).write], false).catch(() => {});
  const storing = undelivered !== undefined && store.writable;
  return {
    status: word(storing && hearing.every(([, { ok }]) => ok)),
    channels: Object.fromEntries(hearing.map(([name, { ok }]) => [name, word(ok)])),
    database: word(storing),
    undelivered_alerts: undelivered ?? 0,
  };
}
