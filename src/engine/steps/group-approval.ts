/** A group's one approval stands for its members, for as long as they are what it showed. */

import { fileHash } from "../../base/hash.ts";
import { at, unique } from "../../base/lists.ts";
import { stillMet } from "../../machine/authority.ts";
import { groupsAt, stepAt } from "../../machine/instances.ts";
import type { Run } from "../../machine/state.ts";
import type { WaitOf } from "../../machine/wait.ts";
import { graphOf, withMembers } from "../../workflow/graph.ts";
import { HTTP_TOOL } from "../../workflow/http.ts";
import { hasSideEffects, type PlanStep, skillsIn } from "../../workflow/plan.ts";
import { readsOf, stepsRead } from "../../workflow/reads.ts";
import { type Gate, REQUESTER } from "../../workflow/vocabulary.ts";
import type { Named } from "./binding.ts";
import type { GateSubject, StepContext } from "./context.ts";
import { isShown } from "./foresee.ts";
import { codeHash, type GateParts, namedIn } from "./gate.ts";

type Approval = WaitOf<"approval">;

const approvalOf = (run: Run, group: number) =>
  run.waits.findLast(
    (wait): wait is Approval => wait.kind === "approval" && wait.step === group && wait.outcome?.status === "approved",
  );

/** The approvals that showed this member, innermost first. */
function approvalsOver({ run, position, step }: StepContext): Approval[] {
  if (step.group === undefined || !isShown(step)) return [];
  const chain = [position, ...groupsAt(run, position)];
  const unseen = chain.findIndex((each) => stepAt(run, each).unforeseen);
  return chain.slice(1, unseen < 0 ? undefined : unseen + 1).flatMap((group) => approvalOf(run, group) ?? []);
}

const mayWrite = (step: PlanStep) => hasSideEffects(step) && (step.kind !== "tool_call" || step.tool !== HTTP_TOOL);

const fileIn = (key: string) => /^file (.*)$/s.exec(key)?.[1];

async function hashesOf({ files, sets }: Named): Promise<Record<string, string>> {
  const hashes = Object.fromEntries(sets.map(({ name, hash }) => [`file ${name}`, hash]));
  for (const { name, path } of files) hashes[`file ${name}`] = await fileHash(path);
  return hashes;
}

/** Whether a file is as it was shown, or as one of the group's own steps has left it. */
function isAccepted(key: string, hash: string, { content }: Approval, run: Run): boolean {
  return content.bound?.[key] === hash || run.steps.some(({ wrote }) => wrote?.[key] === hash);
}

/**
 * `vouches`: people other than the requester approved this member, and their votes still count. `outdated` is the gate to
 * ask again, when its code or a file that it names is no longer what they saw.
 */
export async function groupApproval(
  subject: GateSubject,
  context: StepContext,
  { access, home }: GateParts,
): Promise<{ vouches: boolean; outdated?: Gate }> {
  const approvals = approvalsOver(context);
  const [nearest] = approvals;
  if (!nearest) return { vouches: false };
  const { run } = context;
  const today = await access.current();
  const holds = ({ gate, votes }: Approval) =>
    gate.quorums.some(({ by }) => by !== REQUESTER) &&
    stillMet(run, { ...gate, votes }, (person) => today.actor(person)).length === gate.quorums.length;
  const vouching = approvals.find(holds);

  const skills = [
    ...(subject.skillDir === undefined ? [] : [{ name: subject.action, dir: subject.skillDir }]),
    ...(subject.covered ?? []).flatMap((act) => act.skills),
  ];
  const usesFiles = context.step.kind !== "tool_call" || context.step.tool !== HTTP_TOOL;
  const now = usesFiles
    ? await hashesOf(
        await namedIn([subject.input], { cwd: subject.cwd, code: skills.map(({ dir }) => dir) }, context, home),
      )
    : {};
  for (const { name, dir } of skills) now[`code ${name}`] = await codeHash(dir, home);
  const differs = (approval: Approval) =>
    Object.entries(now).some(([key, hash]) => {
      const { bound = {}, produced = {} } = approval.content;
      const file = fileIn(key);
      if (file === undefined || Object.hasOwn(bound, key)) return !isAccepted(key, hash, approval, run);
      return !Object.hasOwn(produced, file) && !comesFromGroup(approval, context);
    });
  const stale = [vouching, nearest].find((approval) => approval && differs(approval));
  return { vouches: vouching !== undefined, outdated: stale && { ...stale.gate, show: undefined, redo: undefined } };
}

/** Whether a file that the approval did not know can be the group's own doing: made by a member, or named by one's result. */
function comesFromGroup({ step: group }: Approval, { plan, run, position, step }: StepContext): boolean {
  const graph = graphOf(plan.steps);
  const members = withMembers(graph, at(run.instances, group).index);
  if (
    stepsRead(readsOf(step, skillsIn(plan)), plan.steps, at(run.instances, position).index).some((index) =>
      members.has(index),
    )
  )
    return true;
  if (groupsAt(run, position)[0] !== group) return true;
  return run.steps.some(
    ({ began }, other) => began !== undefined && mayWrite(stepAt(run, other)) && groupsAt(run, other).includes(group),
  );
}

/** Does a member's work, and tells which of the files that its groups' approvals bind it has changed. */
export async function watchingBound<T>(
  context: StepContext,
  home: string,
  told: (wrote: Record<string, string>) => void,
  work: () => Promise<T>,
): Promise<T> {
  const { run, position, step } = context;
  const approvals =
    step.group === undefined || !mayWrite(step)
      ? []
      : groupsAt(run, position).flatMap((group) => approvalOf(run, group) ?? []);
  const names = unique(approvals.flatMap(({ content }) => Object.keys(content.bound ?? {}))).flatMap(
    (key) => fileIn(key) ?? [],
  );
  if (names.length === 0) return work();
  const look = async () => hashesOf(await namedIn([{ names }], {}, context, home));
  const earlier = await look();
  const wasSound = (key: string) => approvals.some((approval) => isAccepted(key, earlier[key] ?? "", approval, run));
  try {
    return await work();
  } finally {
    const changed = Object.entries(await look().catch(() => ({}))).filter(
      ([key, hash]) => hash !== earlier[key] && wasSound(key),
    );
    if (changed.length > 0) told(Object.fromEntries(changed));
  }
}
