/** A step as it is stored. Many steps give back one of their arguments, and that text is kept only once. */
import { merged } from "../base/merged.ts";
import type { StepState } from "../machine/state.ts";

/** `echoed` names the argument that is the output. */
type Stored = Omit<StepState, "output"> & { echoed?: string };

export function stepRow(step: StepState): [state: string, output: string | null] {
  if (step.unloaded) throw new Error("A step that was only partly loaded cannot be stored.");
  const { input, output } = step;
  if (output === undefined) return [JSON.stringify(step), null];
  const echoed = input && output ? Object.keys(input).find((name) => input[name] === output) : undefined;
  const kept = echoed === undefined ? input : { ...input, [echoed]: null };
  return [JSON.stringify(merged(step, { output: undefined, input: kept, echoed })), output];
}

export function stepFrom(state: string, output: string | null): StepState {
  const { echoed, ...step } = JSON.parse(state) as Stored;
  if (echoed !== undefined) step.input = { ...step.input, [echoed]: output };
  return { output: output ?? undefined, ...step };
}
