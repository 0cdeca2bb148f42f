/** The first state of a run. */

import { type Inputs, languageInstruction, userLanguage } from "../workflow/inputs.ts";
import type { Plan } from "../workflow/plan.ts";
import { revive } from "./flow.ts";
import type { Origin, Run } from "./state.ts";

export function blank(
  plan: Plan,
  parts: Pick<Run, "id" | "version" | "origin" | "inputs" | "steps" | "lock">,
  now: number,
): Run {
  const fixed = { name: plan.name, planHash: plan.hash, createdAt: now, updatedAt: now };
  return revive(plan, { status: "running", waits: [], finalText: "", crashes: 0, ...parts, ...fixed });
}

export function createRun(
  plan: Plan,
  start: { id: string; origin: Origin; request: string; files: string[]; metaRunId: string },
  now: number,
): Run {
  const { id, origin, request, files } = start;
  const inputs: Inputs = {
    user_message: request,
    user_language: userLanguage({ user_message: request, collected: {} }, origin.language),
    language_instruction: languageInstruction(origin.language),
    system_prompt: "",
    workspace_dir: origin.workspace,
    meta_run_id: start.metaRunId,
    collected: {},
    requester: origin.requester.id,
    chat: origin.place.chat,
    files,
    feedback: "",
  };
  return blank(plan, { id, version: 0, origin, inputs, steps: [] }, now);
}
