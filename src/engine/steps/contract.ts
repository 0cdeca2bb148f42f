/** Holds a run's result to its `output_contract`, and works out which steps a retry must run again to mend it. */

import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { stringsIn } from "../../base/json.ts";
import { at, unique } from "../../base/lists.ts";
import type { Breach } from "../../machine/events.ts";
import { groupsAt, pathAt, positionsIn, stepAt } from "../../machine/instances.ts";
import { resultStep } from "../../machine/result.ts";
import { scopeOf } from "../../machine/scope.ts";
import { NotLoaded, wholeStep } from "../../machine/unloaded.ts";
import { rendering } from "../../services/threads/templates.ts";
import { insideWorkspace } from "../../services/tools/workspace.ts";
import { graphOf, upstream, withMembers } from "../../workflow/graph.ts";
import type { PlanStep } from "../../workflow/plan.ts";
import type { Contract } from "../../workflow/schema/contract.ts";
import { render } from "../../workflow/template/index.ts";
import type { Job } from "../job.ts";

export async function breachOf(contract: Contract, text: string, job: Job): Promise<Breach | undefined> {
  const files = await Promise.all(contract.artifacts.map((artifact) => fileBreaches(artifact, job)));
  const breaches = [...files.flat(), ...textBreaches(contract, text, job)];
  if (breaches.length === 0) return undefined;
  return {
    reason: ["The result does not meet its output_contract.", ...breaches.map(({ reason }) => reason)].join(" "),
    redo: unique(breaches.flatMap(({ redo }) => redo)),
  };
}

async function fileBreaches(artifact: Contract["artifacts"][number], job: Job): Promise<Breach[]> {
  const { plan, run } = job;
  if (!artifact.required) return [];
  try {
    const path = await rendering(() => render(artifact.path, scopeOf(plan, run)));
    const file = await insideWorkspace(run.origin.workspace, path)
      .then((real) => stat(real))
      .catch(() => undefined);
    if (file?.isFile() && file.size > 0) return [];
    return [{ reason: `The file ${path} is missing from the workspace, or empty.`, redo: makersOf(path, job) }];
  } catch (error) {
    if (error instanceof NotLoaded) throw error;
    return [{ reason: `The path of ${artifact.name} could not be worked out: ${messageOf(error)}`, redo: [] }];
  }
}

const canWrite = (step: PlanStep) => step.kind === "agent" || step.kind === "skill_exec" || step.risk !== "low";

/** No step declares its files. Of those that ran and can write, it is the ones that name this file, or else all. */
function makersOf(path: string, { plan, run }: Job): string[] {
  const writers = positionsIn(plan, run).flatMap((position) => {
    const [step, { status }] = [stepAt(run, position), at(run.steps, position)];
    // What follows a group depends on its members only through the group, so the outermost one is run again.
    const id = pathAt(run, groupsAt(run, position).at(-1) ?? position);
    if (status !== "ok" || step.kind === "group" || !canWrite(step)) return [];
    return { id, texts: [...stringsIn(wholeStep(run, position).input ?? {})] };
  });
  const naming = writers.filter(({ texts }) => texts.some((text) => text.includes(basename(path))));
  return (naming.length > 0 ? naming : writers).map(({ id }) => id);
}

function textBreaches(contract: Contract, text: string, job: Job): Breach[] {
  const has = (phrase: string) => text.toLowerCase().includes(phrase.toLowerCase());
  // With the audit off, files in this format list what a result is about here, and not words that it holds.
  const sections = contract.appendAudit ? contract.requiredSections : [];
  return [
    ...sections.filter((section) => !has(section)).map((section) => `It lacks the section "${section}".`),
    ...contract.forbiddenTerms.filter(has).map((term) => `It holds the forbidden term "${term}".`),
  ].map((reason) => ({ reason, redo: authorsOf(job) }));
}

/** The step that gave the text, and the models before it, whose words it may only have passed on. */
function authorsOf({ plan, run }: Job): string[] {
  const last = resultStep(plan, run);
  if (last === undefined) return [];
  const graph = graphOf(plan.steps);
  const { index } = at(run.instances, last);
  const writes = (each: number) => ["llm_chat", "agent"].includes(at(plan.steps, each).kind);
  return [...upstream(graph, index)].flatMap((other) =>
    other === index || [...withMembers(graph, other)].some(writes) ? at(plan.steps, other).id : [],
  );
}
