/** Runs a skill's program within what it declares. */
import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { mkdtemp, rm, rmdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Decoded } from "../../base/decode.ts";
import { unique } from "../../base/lists.ts";
import { realPath } from "../../base/path-rules.ts";
import { isWithin } from "../../base/paths.ts";
import { isShared } from "../../machine/folders.ts";
import type { FileGrants } from "../../services/process/landlock.ts";
import { ExitFailure, LostGrant, type ProcessOptions } from "../../services/process/run.ts";
import { WORKSPACE_FOLDERS } from "../../services/skills/layers.ts";
import type { ToolContext } from "../../services/tools/tool.ts";
import type { SkillText } from "../../workflow/skill/skill.ts";
import { PermanentError, type StepContext } from "./context.ts";

const REFUSAL = /permission denied|EACCES|PermissionError|operation not permitted|EXDEV|cross-device/i;
const MOST_STARTS = 10;

interface Program {
  skill: SkillText;
  /** Gets its working folder ready. */
  setUp(): Promise<ProcessOptions>;
  tools: ToolContext;
}

export async function runConfined(program: Program, context: StepContext): Promise<Decoded> {
  const { skill } = program;
  const { run } = context;
  const writable = context.fileLimits().writable(skill);
  for (const folder of writable) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  const watched = isShared(run.origin) && writable.includes(run.origin.workspace) ? WORKSPACE_FOLDERS : [];
  const absent = watched.map((name) => join(run.origin.workspace, name)).filter((path) => !existsSync(path));

  const outcome = await start(program, context).then(
    (stdout) => ({ stdout }),
    (error: unknown) => ({ error }),
  );
  refuseNewSkills(skill, absent, run.id);
  if ("stdout" in outcome) return outcome.stdout;
  if (outcome.error instanceof ExitFailure && REFUSAL.test(outcome.error.message))
    outcome.error.message += `\n${explanation(skill, writable)}`;
  throw outcome.error;
}

async function start(program: Program, context: StepContext, starts = 1): Promise<Decoded> {
  const { skill, tools } = program;
  const limits = context.fileLimits();
  // In Baton's state, so that no other confined program can look into it.
  const own = limits.ownFolder;
  if (!existsSync(own)) mkdirSync(own, { recursive: true });
  const making = mkdtemp(join(own, "tmp-"));
  // From Baton's variables, never the skill's own, or it could name what it is granted.
  const granting = async () => limits.grants(skill, tools.env);
  try {
    const [temporary, options, { readOnly, readWrite }] = await Promise.all([making, program.setUp(), granting()]);
    const grants = { readOnly, readWrite: [...readWrite, temporary] };
    const env = { ...options.env, TMPDIR: temporary, TMP: temporary, TEMP: temporary, XDG_CACHE_HOME: temporary };
    const { projectDir } = context.run.origin;
    const failed = (stderr: string) => REFUSAL.test(stderr) && couldNotList(stderr, options.cwd, projectDir, grants);
    return await tools.runProcess({ ...options, env, grants, failed });
  } catch (error) {
    if (error instanceof LostGrant && starts < MOST_STARTS) return start(program, context, starts + 1);
    throw error;
  } finally {
    // The step does not wait for this. What is left behind is pruned with the run.
    making.then(remove).catch(() => {});
  }
}

/** Most programs leave it empty. */
const remove = (folder: string) => rmdir(folder).catch(() => rm(folder, { recursive: true, force: true }));

/** `grep -r TODO . | wc -l` ends well, and prints 0, when it was refused a folder of the project. */
function couldNotList(stderr: string, cwd: string, project: string, { readOnly, readWrite }: FileGrants): boolean {
  const words = stderr.split("\n").flatMap((line) => (REFUSAL.test(line) ? line.match(/[^\s:'"‘’]+/g) : null) ?? []);
  const isGranted = (path: string) => [...readOnly, ...readWrite].some((tree) => isWithin(tree, path));
  return unique(words).some((word) => {
    const path = realPath(resolve(cwd, word));
    if (path === undefined || !isWithin(realPath(project) ?? project, path) || isGranted(path)) return false;
    return statSync(path, { throwIfNoEntry: false })?.isDirectory();
  });
}

/** Landlock cannot keep one name free in a writable folder, and a skill written there would be run as the operator's. */
function refuseNewSkills({ name }: SkillText, absent: string[], runId: string): void {
  const made = absent.filter((path) => existsSync(path));
  for (const path of made) renameSync(path, `${path}-refused-${runId}`);
  if (made.length > 0)
    throw new PermanentError(`${name} made ${made.join(" and ")}, where skills are kept. Baton has moved that aside.`);
}

function explanation({ name }: SkillText, writable: string[]): string {
  return [
    `${name} is confined, because its risk is below high.`,
    `It can write only to ${[...writable, "$TMPDIR"].join(" and ")}.`,
    "It cannot read Baton's state and configuration, .env files, other runs' files, the home folder's dot-entries, or most of /proc and /dev, nor list a folder that holds them.",
    `An operator can grant more under skills.paths.${name}.`,
  ].join(" ");
}
