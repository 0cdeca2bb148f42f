/** Reads a run's steps, and leaves the bulk of a large run in the database until something needs it. */
import { giveWay } from "../base/event-loop.ts";
import { at } from "../base/lists.ts";
import { NOT_RUN, type Run, type StepState, type StepStatus } from "../machine/state.ts";
import { NotLoaded } from "../machine/unloaded.ts";
import { type Parameter, Tables } from "./sql.ts";
import { stepFrom } from "./step-row.ts";

/** In a run of more than `LARGE_RUN` bytes, a step is left out if its state or its output has more than `LARGE_PART`. */
const LARGE_RUN = 1_000_000;
const LARGE_PART = 4096;
const MOST_MISSES = 5;
const PLACEHOLDER = "…";
const ENDED: StepStatus[] = ["ok", "substituted", "undone", "failed"];

const isLeftOut = (column: string) =>
  `octet_length(${column}) > ${LARGE_PART} AND ${LARGE_RUN} <
     (SELECT sum(octet_length(state) + coalesce(octet_length(output), 0)) FROM steps WHERE run_id = ?)`;

const ROWS = `
  SELECT position, CASE WHEN ${isLeftOut("state")} THEN NULL ELSE state END AS state,
    CASE WHEN ${isLeftOut("output")} THEN NULL ELSE output END AS output, octet_length(output) AS size
  FROM steps WHERE run_id = ?`;

export interface StepsRow {
  position: number;
  state: string | null;
  output: string | null;
  size: number | null;
}

export class Steps extends Tables {
  readonly #misses = new WeakMap<Run, number>();

  /** Its rows are for `read`. */
  query(runId: string): [string, Parameter[]] {
    return [ROWS, [runId, runId, runId]];
  }

  /** By position. A step that nothing has touched is missing. */
  async read(runId: string, rows: StepsRow[]): Promise<StepState[]> {
    const steps: StepState[] = [];
    for (const { position, state, output, size } of rows) {
      const text = output ?? (size === null ? null : PLACEHOLDER);
      if (state !== null && text === output) {
        steps[position] = stepFrom(state, output);
        continue;
      }
      const step = stepFrom(state ?? (await this.#state(runId, position)), text);
      steps[position] = ENDED.includes(step.status)
        ? { ...step, input: undefined, unloaded: true }
        : await this.#whole(runId, position);
    }
    return steps;
  }

  /** One step with its input and its output. */
  async whole({ id, steps }: Run, position: number): Promise<StepState> {
    const state = at(steps, position);
    return state.unloaded ? this.#whole(id, position) : state;
  }

  /** The run with those steps whole, or else with all. */
  async filled(run: Run, positions: Iterable<number> = run.steps.keys()): Promise<Run> {
    const steps = run.steps.slice();
    for (const position of positions) steps[position] = await this.whole(run, position);
    return { ...run, steps };
  }

  /** The run with what was missed. Work that keeps missing gets all, or it would begin again for every step. */
  async supplied(run: Run, { positions }: NotLoaded): Promise<Run> {
    const misses = (this.#misses.get(run) ?? 0) + 1;
    const fuller = await this.filled(run, misses > MOST_MISSES ? undefined : positions);
    this.#misses.set(fuller, misses);
    return fuller;
  }

  /** Does `work` again for as long as it asks for more steps, so it must have no effects. */
  async supplying<T>(run: Run, work: (run: Run) => T | Promise<T>): Promise<T> {
    try {
      return await work(run);
    } catch (error) {
      if (error instanceof NotLoaded) return this.supplying(await this.supplied(run, error), work);
      throw error;
    }
  }

  async #state(runId: string, position: number): Promise<string> {
    await giveWay();
    const sql = "SELECT state FROM steps WHERE run_id = ? AND position = ?";
    return (await this.first<{ state: string }>(sql, [runId, position]))?.state ?? JSON.stringify(NOT_RUN);
  }

  async #whole(runId: string, position: number): Promise<StepState> {
    await giveWay();
    const sql = "SELECT state, output FROM steps WHERE run_id = ? AND position = ?";
    const row = await this.first<{ state: string; output: string | null }>(sql, [runId, position]);
    return row ? stepFrom(row.state, row.output) : NOT_RUN;
  }
}
