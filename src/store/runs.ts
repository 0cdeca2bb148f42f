import { at, unique } from "../base/lists.ts";
import type { Place } from "../channel/inbound.ts";
import type { Advance, Entry } from "../machine/events.ts";
import { revive } from "../machine/flow.ts";
import { stepAt } from "../machine/instances.ts";
import { type Ending, isReply, NOT_RUN, needsWorker, type Origin, type Run, type RunStatus } from "../machine/state.ts";
import { isOpen, type Wait } from "../machine/wait.ts";
import type { Plan } from "../workflow/plan.ts";
import { CURRENT_CHAT } from "./access.ts";
import { audited } from "./audit.ts";
import { candidates, type RunFilter } from "./run-filter.ts";
import { lockWrites } from "./run-locks.ts";
import { searchText } from "./run-search.ts";
import { type Driver, placeholders, statement, type Write } from "./sql.ts";
import { stepRow } from "./step-row.ts";
import { Steps, type StepsRow } from "./steps.ts";
import { waitSaved } from "./waits.ts";

/** The name of the write that guards a run's version. */
export const RUN_GUARD = "run.advance";
/** The name of the write that lets a run be retried only once. */
export const RETRY_GUARD = "run.create";

const savePlan = statement("plan.save", "INSERT INTO plans (hash, body) VALUES (?, ?) ON CONFLICT DO NOTHING");
const create = statement(
  RETRY_GUARD,
  `INSERT INTO runs (id, name, plan, chat, retry_of, talk, status, owner, version, created_at, updated_at, head, origin, inputs, final_text, search)
   VALUES (?, ?, ?, ${CURRENT_CHAT}, ${placeholders(12)}) ON CONFLICT DO NOTHING`,
  { guard: true },
);
const bump = statement(RUN_GUARD, "UPDATE runs SET version = ?, updated_at = ? WHERE id = ? AND version = ?", {
  guard: true,
  bulk: "bump",
});
const saveHead = statement("run.head", "UPDATE runs SET status = ?, owner = ?, head = ?, final_text = ? WHERE id = ?");
const saveSearch = statement("run.search", "UPDATE runs SET search = ? WHERE id = ?");
const saveInputs = statement("run.inputs", "UPDATE runs SET inputs = ? WHERE id = ?");
const saveOrigin = statement("run.origin", "UPDATE runs SET origin = ? WHERE id = ?");
const saveStep = statement(
  "step.save",
  `INSERT INTO steps (run_id, position, due_at, awaits, state, output) VALUES (?, ?, ?, ?, ?, ?)
   ON CONFLICT (run_id, position) DO UPDATE
   SET due_at = excluded.due_at, awaits = excluded.awaits, state = excluded.state, output = excluded.output`,
  { bulk: "step" },
);
const append = statement("history.append", "INSERT INTO history (run_id, version, number, entry) VALUES (?, ?, ?, ?)");
const confirm = statement("run.confirm", "UPDATE runs SET version = version WHERE id = ? AND status = 'running'", {
  guard: true,
});
const handOver = statement(
  "run.hand-over",
  "UPDATE runs SET owner = '', version = version + 1 WHERE status = 'running' AND owner = ?",
);
const claim = statement(RUN_GUARD, "UPDATE runs SET owner = ?, version = version + 1 WHERE id = ? AND version = ?", {
  guard: true,
});

/** The owner of a run whose steps are due to start, while it waits for a process. */
export const QUEUED = "queued";
/** The owner of a run whose process was stopped in the middle of its steps. */
export const HANDED_OVER = "";

export interface Loaded {
  plan: Plan;
  run: Run;
  /** The process that works on it, while it needs one. */
  owner: string | null;
}

export interface RunSummary {
  id: string;
  /** Its place among all runs. */
  seq: number;
  version: number;
  name: string;
  title?: string;
  status: RunStatus;
  origin: Origin;
  ending?: Ending;
  /** The run that retries it. */
  retriedAs?: string;
  createdAt: number;
  updatedAt: number;
}

const HEAD = ["ending", "phase", "title", "lock", "crashes", "budgetUsd"] as const;
/** `resting`: it is running, and yet only waits for a time or a lock. */
export type Head = Pick<Run, (typeof HEAD)[number]> & { resting?: true };

type SummaryRow = Record<"id" | "name" | "chat" | "head" | "origin", string> &
  Record<"seq" | "version" | "created_at" | "updated_at", number> & { status: RunStatus };
type RunRow = SummaryRow & Record<"plan" | "inputs" | "final_text", string> & { owner: string | null };

const CACHED_PLANS = 100;

export class Runs {
  readonly steps: Steps;
  readonly #driver: Driver;
  readonly #plans = new Map<string, Plan>();
  readonly #planBodies = new WeakMap<Plan, string>();

  constructor(driver: Driver) {
    this.#driver = driver;
    this.steps = new Steps(driver);
  }

  /** The writes for a new run after its first event. */
  created({ plan, run, owner }: Loaded, advance: Advance): Write[] {
    const { id, origin } = run;
    const body = this.#planBodies.get(plan) ?? JSON.stringify(plan);
    this.#planBodies.set(plan, body);
    const touched = [...run.steps.keys()].filter((position) => run.steps[position] !== NOT_RUN);
    const json = [headOf(run), JSON.stringify(origin), JSON.stringify(run.inputs)];
    const links = [plan.hash, origin.place.chat, origin.retryOf ?? null, Number(isReply(origin))];
    const progress = [run.status, owner, run.version, run.createdAt, run.updatedAt];
    const row = create(id, run.name, ...links, ...progress, ...json, run.finalText, searchText(run));
    if (owner === QUEUED) row.wakes = { topic: "queued", run: id };
    return [
      savePlan(plan.hash, body),
      row,
      ...lockWrites(id, undefined, run.lock),
      ...parts({ ...advance, changed: { ...advance.changed, steps: touched } }),
    ];
  }

  /** The writes for one event: only what it changed, behind a guard on the run's version. */
  advanced(before: Loaded, owner: string | null, advance: Advance, writer: string | undefined): Write[] {
    const [was, run] = [before.run, advance.state];
    const guard = bump(run.version, run.updatedAt, run.id, was.version);
    // The run's owner waits to hear what others do to it, and the next turn of a conversation for the end of this one.
    const awaited = before.owner !== null && (before.owner !== writer || (isReply(was.origin) && owner === null));
    if (owner === QUEUED && before.owner !== QUEUED) guard.wakes = { topic: "queued", run: run.id };
    else if (awaited) guard.wakes = { topic: "run", run: run.id };
    const writes = [guard, ...lockWrites(run.id, was.lock, run.lock), ...parts(advance)];
    if (
      run.status !== was.status ||
      owner !== before.owner ||
      needsWorker(run) !== needsWorker(was) ||
      HEAD.some((key) => run[key] !== was[key])
    ) {
      writes.push(saveHead(run.status, owner, headOf(run), run.finalText, run.id));
    }
    if (run.title !== was.title) writes.push(saveSearch(searchText(run), run.id));
    if (run.inputs !== was.inputs) writes.push(saveInputs(JSON.stringify(run.inputs), run.id));
    if (run.origin !== was.origin) writes.push(saveOrigin(JSON.stringify(run.origin), run.id));
    return writes;
  }

  unchanged({ id, version, updatedAt }: Run): Write {
    return bump(version, updatedAt, id, version);
  }

  /** Raises the run's version by one. */
  claimed({ id, version }: Run, owner: string | null): Write {
    return claim(owner, id, version);
  }

  /** Leaves a stopping process's runs for the next one, which then knows that they did not crash it. */
  handedOver(owner: string): Write {
    return handOver(owner);
  }

  /** Makes a transition conflict unless the run is still at work. */
  stillRunning(id: string): Write {
    return confirm(id);
  }

  /** Whether a turn of conversation is under way in a place. */
  async isTalking({ chat, thread }: Place): Promise<boolean> {
    const rows = await this.#driver.all<{ origin: string }>(
      "SELECT origin FROM runs WHERE chat = ? AND talk = 1 AND status = 'running'",
      [chat],
    );
    return rows.some(({ origin }) => (JSON.parse(origin) as Origin).place.thread === thread);
  }

  /** It takes little memory, however much the run's steps have put out: some may be `unloaded`. */
  async load(id: string): Promise<Loaded | undefined> {
    const [[row], stepRows, waitRows] = (await this.#driver.snapshot([
      ["SELECT * FROM runs WHERE id = ?", [id]],
      this.steps.query(id),
      ["SELECT state FROM waits WHERE run_id = ? ORDER BY number", [id]],
    ])) as [RunRow[], StepsRow[], { state: string }[]];
    if (!row) return undefined;
    const plan = await this.#plan(row.plan);
    const { seq: _, ...summary } = summaryOf(row);
    const { resting: _resting, ...head } = JSON.parse(row.head) as Head;
    const run = revive(plan, {
      ...summary,
      ...head,
      planHash: row.plan,
      inputs: JSON.parse(row.inputs) as Run["inputs"],
      finalText: row.final_text,
      steps: await this.steps.read(id, stepRows),
      waits: waitRows.map(({ state }) => JSON.parse(state) as Wait),
    });
    const needed = alwaysNeeded(run);
    return { plan, run: needed.length > 0 ? await this.steps.filled(run, needed) : run, owner: row.owner };
  }

  /** Newest first. */
  async list(filter: RunFilter): Promise<RunSummary[]> {
    const [among, params] = candidates(filter);
    const rows = await this.#driver.all<SummaryRow & { retried_as: string | null }>(
      `SELECT seq, version, id, name, chat, status, head, origin, created_at, updated_at,
         (SELECT id FROM runs AS later WHERE later.retry_of = runs.id) AS retried_as FROM runs
       WHERE seq IN (${among} ORDER BY seq DESC LIMIT ?) ORDER BY seq DESC`,
      [...params, filter.limit],
    );
    return rows.map((row) => ({ ...summaryOf(row), retriedAs: row.retried_as ?? undefined }));
  }

  async history(id: string): Promise<Entry[]> {
    const rows = await this.#driver.all<{ entry: string }>(
      "SELECT entry FROM history WHERE run_id = ? ORDER BY version, number",
      [id],
    );
    return rows.map(({ entry }) => JSON.parse(entry) as Entry);
  }

  /** A run that a schedule has started, and that has not ended. */
  async liveOf(name: string, schedule: string): Promise<string | undefined> {
    const rows = await this.#driver.all<{ id: string; origin: string }>(
      "SELECT id, origin FROM runs WHERE talk = 0 AND status IN ('running', 'awaiting_user') AND name = ?",
      [name],
    );
    return rows.find(({ origin }) => (JSON.parse(origin) as Origin).schedule === schedule)?.id;
  }

  /** The run that retries this one. */
  async retryOf(id: string): Promise<string | undefined> {
    return (await this.#driver.all<{ id: string }>("SELECT id FROM runs WHERE retry_of = ?", [id]))[0]?.id;
  }

  /** The runs that some process is, or should be, working on. */
  async busy(): Promise<{ id: string; chat: string; owner: string; version: number; crashes: number }[]> {
    const rows = await this.#driver.all<RunRow>(
      "SELECT id, chat, owner, version, head FROM runs WHERE owner IS NOT NULL ORDER BY seq",
    );
    return rows.map(({ id, chat, owner, version, head }) => {
      return { id, chat, version, owner: owner ?? HANDED_OVER, crashes: (JSON.parse(head) as Head).crashes };
    });
  }

  /** Runs with a reminder, a deadline or a step whose time has come: of one chat or one run, if that is given. */
  async due(now: number, limit: number, of: { chat?: string; run?: string }): Promise<string[]> {
    const [subject, clause] = of.run
      ? [of.run, "AND run_id = ?"]
      : [of.chat, of.chat ? "AND (SELECT chat FROM runs WHERE id = run_id) = ?" : ""];
    const among = (table: string) =>
      this.#driver.all<{ run_id: string }>(
        `SELECT run_id FROM ${table} WHERE due_at <= ? ${clause} ORDER BY due_at LIMIT ?`,
        subject ? [now, subject, limit] : [now, limit],
      );
    return unique([...(await among("steps")), ...(await among("waits"))].map((row) => row.run_id));
  }

  /** Runs with a step that waits for the event with this key, or for the end of a freeze. */
  awaiting(key: string): Promise<{ id: string; name: string; chat: string }[]> {
    return this.#driver.all(
      "SELECT id, name, chat FROM runs WHERE id IN (SELECT run_id FROM steps WHERE awaits = ?) ORDER BY seq",
      [key],
    );
  }

  async counts(): Promise<{ status: RunStatus; count: number }[]> {
    return this.#driver.all("SELECT status, count(*) AS count FROM runs WHERE talk = 0 GROUP BY status");
  }

  async #plan(hash: string): Promise<Plan> {
    let plan = this.#plans.get(hash);
    if (!plan) {
      const [row] = await this.#driver.all<{ body: string }>("SELECT body FROM plans WHERE hash = ?", [hash]);
      if (!row) throw new Error(`the plan ${hash} is missing from the database`);
      plan = JSON.parse(row.body) as Plan;
      if (this.#plans.size >= CACHED_PLANS) this.#plans.clear();
      this.#plans.set(hash, plan);
    }
    return plan;
  }
}

/** Secrets are looked for in all that a run says, and the question about an undo shows that undo's arguments. */
function alwaysNeeded(run: Run): number[] {
  if (!run.steps.some(({ unloaded }) => unloaded)) return [];
  const asks = run.waits.some((wait) => wait.kind === "doubt" && isOpen(wait) && stepAt(run, wait.step).undoes);
  return [...run.steps.keys()].filter((position) => asks || stepAt(run, position).secret);
}

function headOf(run: Run): string {
  const { ending, phase, title, lock, crashes, budgetUsd } = run;
  const resting = (run.status === "running" && !needsWorker(run)) || undefined;
  return JSON.stringify({ ending, phase, title, lock, crashes, budgetUsd, resting } satisfies Head);
}

function summaryOf(row: SummaryRow): RunSummary {
  const origin = JSON.parse(row.origin) as Origin;
  const { ending, title } = JSON.parse(row.head) as Head;
  return {
    id: row.id,
    seq: row.seq,
    version: row.version,
    name: row.name,
    status: row.status,
    // The column follows a chat that changes its id.
    origin: { ...origin, place: { ...origin.place, chat: row.chat } },
    title,
    ending,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
  };
}

function parts({ state: run, changed, effects }: Advance): Write[] {
  const writes = changed.steps.map((position) => {
    const step = at(run.steps, position);
    return saveStep(run.id, position, step.dueAt ?? null, step.awaits ?? null, ...stepRow(step));
  });
  for (const number of changed.waits) writes.push(waitSaved(run.id, at(run.waits, number)));
  effects.forEach((effect, i) => {
    if (effect.type !== "record") return;
    const json = JSON.stringify(effect.entry);
    const copy = audited(run, effect.entry, json);
    writes.push(append(run.id, run.version, i, json), ...(copy ? [copy] : []));
  });
  return writes;
}
