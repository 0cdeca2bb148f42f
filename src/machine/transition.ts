import { at } from "../base/lists.ts";
import { merged, patched } from "../base/merged.ts";
import { type Graph, graphOf } from "../workflow/graph.ts";
import type { Plan, PlanStep } from "../workflow/plan.ts";
import type { Advance, Effect, Entry, Moment, Refusal, Wording } from "./events.ts";
import { linked, pathAt, stepAt } from "./instances.ts";
import { hasEnded, isActive, type Run, type StepState } from "./state.ts";
import { wholeStep } from "./unloaded.ts";
import { isOpen, type Wait } from "./wait.ts";

/** A run while one event is applied to it. It keeps track of what changed, and leaves the original untouched. */
export class Transition {
  readonly plan: Plan;
  readonly graph: Graph;
  readonly moment: Moment;
  readonly run: Run & { steps: StepState[]; waits: Wait[]; ready: number[] };
  readonly #original: Run;
  readonly #effects: Effect[] = [];
  readonly #steps = new Set<number>();
  readonly #waits = new Set<number>();
  #refusal: Refusal | undefined;

  constructor(plan: Plan, run: Run, moment: Moment) {
    this.plan = plan;
    this.graph = graphOf(plan.steps);
    this.moment = moment;
    this.#original = run;
    this.run = merged(run, {
      steps: run.steps.slice(),
      waits: run.waits.slice(),
      ready: run.ready.slice(),
      version: run.version + 1,
      // What is added to the record of a run that has ended does not move its end.
      updatedAt: hasEnded(run) ? run.updatedAt : moment.now,
    });
  }

  get now(): number {
    return this.moment.now;
  }

  get words(): Wording {
    return this.moment.words;
  }

  step(position: number): PlanStep {
    return stepAt(this.run, position);
  }

  path(position: number): string {
    return pathAt(this.run, position);
  }

  linked(position: number, link: Parameters<typeof linked>[3]): number | undefined {
    return linked(this.plan, this.run, position, link);
  }

  state(position: number): StepState {
    return at(this.run.steps, position);
  }

  replace(position: number, state: StepState): void {
    const is = isActive(state);
    if (isActive(wholeStep(this.run, position)) !== is)
      this.run.active = is ? [...this.run.active, position] : this.run.active.filter((other) => other !== position);
    this.run.steps[position] = state;
    this.#steps.add(position);
  }

  update(position: number, change: Partial<StepState>): void {
    this.replace(position, patched(this.state(position), change));
  }

  openWaits(): Wait[] {
    return this.run.waits.filter(isOpen);
  }

  putWait(wait: Wait): void {
    this.run.waits[wait.number] = wait;
    this.#waits.add(wait.number);
  }

  emit(effect: Effect): void {
    this.#effects.push(effect);
  }

  record(entry: Omit<Entry, "at">): void {
    this.emit({ type: "record", entry: merged(entry, { at: this.now }) });
  }

  refuse(refusal: Refusal): void {
    this.#refusal = refusal;
  }

  result(): Advance {
    const touched =
      this.#effects.length + this.#steps.size + this.#waits.size > 0 || this.run.lock !== this.#original.lock;
    return {
      state: touched ? this.run : this.#original,
      effects: this.#effects,
      changed: { steps: [...this.#steps], waits: [...this.#waits] },
      refusal: this.#refusal,
    };
  }
}
