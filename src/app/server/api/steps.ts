/** What a step that has not reported yet was given, and what its program is printing. Neither is stored. */

import { HTTPException } from "hono/http-exception";
import { at } from "../../../base/lists.ts";
import { redactorFor } from "../../../engine/steps/secrets.ts";
import { pathAt, positionsIn, stepAt } from "../../../machine/instances.ts";
import { scopeOf } from "../../../machine/scope.ts";
import { wholeStep } from "../../../machine/unloaded.ts";
import { rendering } from "../../../services/threads/templates.ts";
import type { Loaded } from "../../../store/runs.ts";
import { renderArguments } from "../../../workflow/step.ts";
import { TemplateError } from "../../../workflow/template/errors.ts";
import type { App } from "../../app.ts";

function positionOf({ plan, run }: Loaded, path: string): number {
  const position = positionsIn(plan, run).find((each) => pathAt(run, each) === path);
  if (position !== undefined) return position;
  throw new HTTPException(404, { message: `Run ${run.id} has no step "${path.slice(0, 200)}".` });
}

/** A step's input is stored with its result. Until then, and if it is stopped first, its arguments are rendered anew. */
export function inputJson({ store }: App, loaded: Loaded, path: string) {
  const position = positionOf(loaded, path);
  return store.runs.steps.supplying(loaded.run, async (run) => {
    const [step, { input, attempt }] = [stepAt(run, position), wholeStep(run, position)];
    if (input || attempt === 0 || step.secret) return { input: input ?? null };
    try {
      return { input: await rendering(() => renderArguments(step, scopeOf(loaded.plan, run, position))) };
    } catch (error) {
      if (error instanceof TemplateError) return { input: null };
      throw error;
    }
  });
}

/** `elsewhere`: another process runs the program, and only that one has its output. `none`: no program is running. */
export function outputJson({ engine, liveOutput, redact }: App, loaded: Loaded, path: string) {
  const { plan, run, owner } = loaded;
  const position = positionOf(loaded, path);
  const { status, process } = at(run.steps, position);
  const without = (state: "none" | "secret" | "elsewhere") => ({ state, stdout: "", stderr: "" });
  if (status !== "running" || !process) return without("none");
  if (stepAt(run, position).secret) return without("secret");
  if (owner !== engine.worker) return without("elsewhere");
  const printed = liveOutput.of(run.id, path, redactorFor(plan, run, redact));
  return printed ? { state: "running" as const, ...printed } : without("none");
}
