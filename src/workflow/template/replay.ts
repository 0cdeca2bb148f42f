/**
 * Keeps templates from holding the event loop, though the code that renders them is synchronous. When that code meets
 * something slow, it is abandoned. The slow part is done in a thread or in slices, and then the code runs again from the
 * top. Each render that it has already had is answered from memory, so the code must be pure.
 */

import { giveWay } from "../../base/event-loop.ts";
import type { Json } from "../../base/json.ts";
import { TemplateError, Withheld } from "./errors.ts";
import { Budget } from "./limits.ts";
import type { Task } from "./render.ts";
import { isLargeJson, parseJson, parseJsonInSlices } from "./values/json.ts";
import type { Scope, Value } from "./values/value.ts";

/** A render that needs more work goes to a thread. This much passes on an output of the largest size. */
const QUICK_WORK = 5_000_000;
/** After this much, the next render waits for another turn. */
const WORK_PER_TURN = 1_000_000;

type Elsewhere = (task: Task, scope: Scope) => Promise<Json>;

/** Data, and no function: V8 takes a function that is stored in a list for long-lived, along with all that it can see. */
type Outcome = { result: Json } | { error: unknown };

/** What is kept from one run of the code to the next. */
interface Pass {
  /** Of the renders so far, in their order. */
  readonly outcomes: Outcome[];
  parsed: Map<string, Value | undefined> | undefined;
  readonly elsewhere: Elsewhere;
  /** These two count from the top. */
  renders: number;
  work: number;
}

let current: Pass | undefined;

class Postponed extends Error {
  readonly slowPart: () => Promise<void>;

  constructor(slowPart: () => Promise<void>) {
    super("Rendering was postponed.");
    this.slowPart = slowPart;
  }
}

export async function replaying<T>(pure: () => T, elsewhere: Elsewhere): Promise<T> {
  const pass: Pass = { outcomes: [], parsed: undefined, elsewhere, renders: 0, work: 0 };
  while (true) {
    try {
      return within(pass, pure);
    } catch (error) {
      if (!(error instanceof Postponed)) throw error;
      await error.slowPart();
      await giveWay();
      [pass.renders, pass.work] = [0, 0];
    }
  }
}

function within<T>(pass: Pass, pure: () => T): T {
  current = pass;
  try {
    return pure();
  } finally {
    current = undefined;
  }
}

/** As `parseJson`. Within `replaying`, a large text is read in slices. */
export function parseOnce(text: string): Value | undefined {
  if (!current || !isLargeJson(text)) return parseJson(text);
  current.parsed ??= new Map();
  const { parsed } = current;
  if (parsed.has(text)) return parsed.get(text);
  throw new Postponed(async () => void parsed.set(text, await parseJsonInSlices(text)));
}

export function renderOnce(task: Task, scope: Scope, here: (task: Task, scope: Scope, budget?: Budget) => Json): Json {
  const pass = current;
  if (!pass) return here(task, scope);
  const { outcomes } = pass;
  const index = pass.renders++;
  const known = outcomes[index];
  if (known && "error" in known) throw known.error;
  if (known) return known.result;
  if (pass.work > WORK_PER_TURN) throw new Postponed(async () => {});
  const budget = new Budget(QUICK_WORK);
  try {
    const result = here(task, scope, budget);
    outcomes[index] = { result };
    return result;
  } catch (error) {
    if (budget.left < 0)
      throw new Postponed(async () => {
        outcomes[index] = await pass.elsewhere(task, scope).then(
          (result) => ({ result }),
          (error: unknown) => ({ error }),
        );
      });
    if (error instanceof TemplateError || error instanceof Withheld) outcomes[index] = { error };
    throw error;
  } finally {
    pass.work += QUICK_WORK - budget.left;
  }
}
