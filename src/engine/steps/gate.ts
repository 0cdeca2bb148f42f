/** The gate before a step or a tool call. It is passed only by content whose hash the right people have approved. */

import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { normalize } from "node:path";
import { fileHash, sha256 } from "../../base/hash.ts";
import type { JsonObject } from "../../base/json.ts";
import { localize } from "../../base/language.ts";
import { LIMITS } from "../../base/limits.ts";
import { clip } from "../../base/text.ts";
import { excludedFrom, stillMet } from "../../machine/authority.ts";
import type { Artifact, Question, Wait } from "../../machine/wait.ts";
import type { Access } from "../../services/access/access.ts";
import type { AccessSource } from "../../services/access/source.ts";
import { rendering } from "../../services/threads/templates.ts";
import { readBytes } from "../../services/tools/disk.ts";
import { publish } from "../../services/tools/publish-artifact.ts";
import { isTemplate } from "../../workflow/template/analyse.ts";
import { render } from "../../workflow/template/index.ts";
import { type Gate, type Quorum, REQUESTER } from "../../workflow/vocabulary.ts";
import { codeOf, type Named, namedBy } from "./binding.ts";
import type { GateSubject, StepContext } from "./context.ts";
import { refuseLacks } from "./lacks.ts";

/** Carries the question out of a step, which then waits for the answer. */
export class Unapproved extends Error {
  override name = "Unapproved";
  readonly question: Extract<Question, { kind: "approval" }>;

  constructor(question: Unapproved["question"]) {
    super("This needs approval.");
    this.question = question;
  }
}

export interface GateParts {
  access: AccessSource;
  home: string;
}

/** Whether the step's last approval, of its start or of one of an agent's calls, has the votes that `gate` needs today. */
export async function hasVotes(
  gate: Gate,
  occasion: number | undefined,
  context: StepContext,
  source: AccessSource,
): Promise<boolean> {
  const { run, position } = context;
  const isOurs = (wait: Wait) =>
    wait.kind === "approval" && wait.content.occasion === occasion && wait.step === position;
  const wait = run.waits.findLast(isOurs);
  const access = await source.current();
  if (wait?.outcome?.status !== "approved") return false;
  return stillMet(run, { ...gate, votes: wait.votes }, (person) => access.actor(person)).length === gate.quorums.length;
}

/** A template that chooses people must name a group with enough of them. */
export function chosenQuorum(quorum: Quorum, { scope, run }: StepContext, access: Access): Quorum {
  if (!isTemplate(quorum.by)) return quorum;
  const chosen = { ...quorum, by: render(quorum.by, scope).trim(), chosenBy: quorum.by };
  const has =
    chosen.by === REQUESTER ? undefined : access.headcount(chosen, excludedFrom(run.origin), run.origin.place.chat);
  const name = clip(chosen.by, 80);
  if (has === undefined) refuseLacks([{ kind: "group", name }]);
  else if (has < quorum.count) refuseLacks([{ kind: "people", name, has, needs: quorum.count }]);
  return chosen;
}

/** What these inputs name on disk. The workspace is the run's own from then on. */
export async function namedIn(
  inputs: readonly JsonObject[],
  { cwd, code = [] }: { cwd?: string; code?: string[] },
  context: StepContext,
  home: string,
): Promise<Named> {
  const { workspace, env } = context.tools();
  await context.enterWorkspace([]);
  return namedBy(inputs, { workspace, home, userHome: env.HOME ?? homedir(), cwd, code });
}

export const codeHash = async (dir: string, home: string) => sha256((await codeOf(dir, home)).join("\n"));

export async function passGate(
  gate: Gate,
  subject: GateSubject,
  context: StepContext,
  { access, home }: GateParts,
): Promise<void> {
  const { action, input, skillDir, cwd, occasion, reason, covered = [] } = subject;
  const tools = context.tools();
  const show = await rendering(() => (gate.show === undefined ? undefined : render(gate.show, context.scope)));
  const skills = [...new Map(covered.flatMap((act) => act.skills).map(({ name, dir }) => [name, dir]))];
  const acts = covered.map(({ skills: _, ...act }) => act);
  const written = covered.filter((act) => act.action === "write_file" && !act.undo);
  const produced = Object.fromEntries(
    written.map(({ args, label }) => [normalize(String(args.path)), localize(label, context.run.origin.language)]),
  );

  const dirs = [...(skillDir === undefined ? [] : [skillDir]), ...skills.map(([, dir]) => dir)];
  const {
    files: present,
    sets,
    unbound,
  } = await namedIn([input, ...acts.map(({ args }) => args)], { cwd, code: dirs }, context, home);
  const named = present.filter(({ name }) => !Object.hasOwn(produced, name));
  await context.enterWorkspace([...named, ...sets].map(({ name }) => name));
  const code = skillDir === undefined ? [] : await codeOf(skillDir, home);
  const bound: Record<string, string> = Object.fromEntries(sets.map(({ name, hash }) => [`file ${name}`, hash]));
  for (const [name, dir] of skills) {
    bound[`code ${name}`] = await codeHash(dir, home);
    code.push(name, bound[`code ${name}`] ?? "");
  }
  const hashOf = (files: [name: string, hash: string][]) => {
    const hashes = [...files.flat(), ...sets.flatMap(({ name, hash }) => [name, hash]), ...unbound];
    return sha256(JSON.stringify([action, input, show, occasion, hashes, code, ...acts]));
  };

  const { approved } = context.state;
  const hashes: [string, string][] = [];
  if (approved !== undefined) {
    for (const { name, path } of named) hashes.push([name, await fileHash(path)]);
    if (approved === hashOf(hashes.splice(0)) && (await hasVotes(gate, occasion, context, access))) return;
  }

  // Each file is read once, so that the hash is of exactly what people are sent.
  const files: Artifact[] = [];
  const unattached: string[] = [];
  for (const { name, path, size } of named) {
    const fits = size > 0 && size <= LIMITS.fileBytes && files.length < LIMITS.filesPerMessage;
    const bytes = fits && (await tools.files.mayRead(path)) ? await readBytes(path, name) : undefined;
    const copy = bytes && (await publish(bytes, { path }, tools).catch(() => undefined));
    if (copy) files.push(copy);
    else unattached.push(name);
    hashes.push([name, bytes ? createHash("sha256").update(bytes).digest("hex") : await fileHash(path)]);
  }
  for (const [name, hash] of hashes) bound[`file ${name}`] = hash;
  const content = { action, args: input, occasion, show, reason, files, unattached, sets, unbound };
  const others = { ...(acts.length > 0 && { acts }), ...(context.step.kind === "group" && { produced, bound }) };
  throw new Unapproved({
    kind: "approval",
    gate,
    content: { hash: hashOf(hashes), code: sha256(code.join("\n")), ...content, ...others },
  });
}
