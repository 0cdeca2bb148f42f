/**
 * Counts every request to a model, and holds it to the budgets.
 *
 * A call goes out only while what is spent, plus the most that the calls under way could still cost, is below the
 * limit. So parallel calls cannot slip past together, and a budget is overshot by at most one call.
 */

import { type Clock, DAY, SECOND } from "../../base/clock.ts";
import { randomId } from "../../base/hash.ts";
import type { Run } from "../../machine/state.ts";
import type { Question } from "../../machine/wait.ts";
import { Conflict } from "../../store/errors.ts";
import { commitPatiently } from "../../store/patience.ts";
import type { Store } from "../../store/store.ts";
import type { Meter } from "./model.ts";
import type { Budgets } from "./settings.ts";
import { hasBudget, NoPrice } from "./unpriced.ts";

type BudgetQuestion = Extract<Question, { kind: "budget" }>;

export class BudgetSpent extends Error {
  override name = "BudgetSpent";
  readonly question: BudgetQuestion;

  constructor(question: BudgetQuestion) {
    super(`The budget for this ${question.scope} is spent.`);
    this.question = question;
  }
}

export interface MeterParts {
  store: Store;
  clock: Clock;
  budgets: Budgets;
}

const NO_LIMIT = Number.MAX_SAFE_INTEGER;

export function meterFor(parts: MeterParts, run: Run, step: string | undefined, signal: AbortSignal): Meter {
  const { store, clock } = parts;
  return {
    async open({ model, picture, worstCaseUsd }) {
      if (worstCaseUsd === null && hasBudget(parts.budgets)) throw new NoPrice({ model, picture });
      const id = randomId(20);
      for (;;) {
        signal.throwIfAborted();
        const limits = await limitsFor(parts, run);
        try {
          // Durable, so that a power cut cannot forget work that was paid for, or the steps before it.
          const call = { id, runId: run.id, name: run.name, step, model, at: clock.now(), worstCaseUsd };
          await commitPatiently(parts, [store.spend.opened(call, limits)], { durable: true, signal });
          return (used) => commitPatiently(parts, [store.spend.settled(id, used)], { durable: false, signal });
        } catch (error) {
          if (!(error instanceof Conflict)) throw error;
          await anotherCallEnds(parts);
        }
      }
    },
  };
}

/** The limits in force, or nothing when there are no budgets. Throws when one is spent. */
async function limitsFor({ store, clock, budgets }: MeterParts, run: Run) {
  if (!hasBudget(budgets)) return undefined;
  const base = { run: budgets.per_run_usd, day: budgets.per_day_usd };
  const now = clock.now();
  const spent = await store.spend.standing(run.id, now);
  const limits = {
    run: Math.max(base.run ?? NO_LIMIT, run.budgetUsd ?? 0),
    day: Math.max(base.day ?? NO_LIMIT, spent.dayRaisedTo ?? 0),
  };
  for (const scope of ["run", "day"] as const) {
    const [spentUsd, limitUsd] = [spent[scope], limits[scope]];
    if (spentUsd < limitUsd) continue;
    // A top-up grants the configured budget once more, on top of what has been spent.
    const raiseToUsd = Math.ceil((spentUsd + (base[scope] ?? 0)) * 1e6) / 1e6;
    const renewsAt = scope === "day" ? (Math.floor(now / DAY) + 1) * DAY : undefined;
    const [first] = scope === "day" ? await store.waits.heldByDayBudget(run.origin.place.chat) : [];
    const askedIn = first?.wait.place;
    throw new BudgetSpent({ kind: "budget", scope, spentUsd, limitUsd, raiseToUsd, renewsAt, askedIn });
  }
  return limits;
}

/** The timer covers a call in another process. */
function anotherCallEnds({ store, clock }: MeterParts): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      for (const stop of stops) stop();
      resolve();
    };
    const stops = [clock.after(SECOND, done), store.onWake(({ topic }) => topic === "spend" && done())];
  });
}
