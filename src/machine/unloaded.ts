/**
 * A large run is loaded without the inputs and outputs of its ended steps. Pure code that needs one throws `NotLoaded`,
 * and its caller reads those steps and tries again.
 */
import { at } from "../base/lists.ts";
import type { Run, StepState } from "./state.ts";

export class NotLoaded extends Error {
  override name = "NotLoaded";
  readonly positions: number[];

  constructor(positions: number[]) {
    super("A step's result was needed before it had been loaded.");
    this.positions = positions;
  }
}

/** A step's state, for reading its input or its output, or for changing it. */
export function wholeStep({ steps }: Pick<Run, "steps">, position: number): StepState {
  const state = at(steps, position);
  if (state.unloaded) throw new NotLoaded([position]);
  return state;
}
