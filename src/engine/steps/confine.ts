/** Runs a skill's program within what it declares. */
import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { mkdtemp, rm, rmdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Decoded } from "../../base/decode.ts";
import { unique } from "../../base/lists.ts";
import { entriesOf, realPath } from "../../base/path-rules.ts";
import { isWithin } from "../../base/paths.ts";
import { isShared } from "../../machine/folders.ts";
import type { FileGrants } from "../../services/process/landlock.ts";
import { ExitFailure, LostGrant, type ProcessOptions } from "../../services/process/run.ts";
import { WORKSPACE_FOLDERS } from "../../services/skills/layers.ts";
import type { SkillText } from "../../workflow/skill/skill.ts";
import { PermanentError, type StepContext } from "./context.ts";

const REFUSAL = /permission denied|EACCES|PermissionError|operation not permitted|EXDEV|cross-device/i;
const MOST_STARTS = 10;

export async function runConfined(skill: SkillText, options: ProcessOptions, context: StepContext): Promise<Decoded> {
  const { run } = context;
  const writable = context.fileLimits().writable(skill);
  for (const folder of writable) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  const watched = isShared(run.origin) && writable.includes(run.origin.workspace) ? WORKSPACE_FOLDERS : [];
  const absent = watched.map((name) => join(run.origin.workspace, name)).filter((path) => !existsSync(path));

  const outcome = await start(skill, options, context).then(
    (stdout) => ({ stdout }),
    (error: unknown) => ({ error }),
  );
  refuseNewSkills(skill, absent, run.id);
  if ("stdout" in outcome) return outcome.stdout;
  if (outcome.error instanceof ExitFailure && REFUSAL.test(outcome.error.message))
    outcome.error.message += `\n${explanation(skill, writable)}`;
  throw outcome.error;
}

async function start(skill: SkillText, options: ProcessOptions, context: StepContext, starts = 1): Promise<Decoded> {
  const [tools, limits] = [context.tools(), context.fileLimits()];
  // In Baton's state, so that no other confined program can look into it.
  const own = limits.ownFolder;
  if (!existsSync(own)) mkdirSync(own, { recursive: true });
  // The folder is made while the grants are checked. They rest on Baton's variables, since a skill could name anything in its own.
  const [temporary, { readOnly, readWrite }] = await Promise.all([
    mkdtemp(join(own, "tmp-")),
    Promise.resolve().then(() => limits.grants(skill, tools.env)),
  ]);
  const grants = { readOnly, readWrite: [...readWrite, temporary] };
  const env = { ...options.env, TMPDIR: temporary, TMP: temporary, TEMP: temporary, XDG_CACHE_HOME: temporary };
  const failed = (stderr: string) => couldNotList(stderr, options.cwd, context.run.origin.projectDir, grants);
  try {
    return await tools.runProcess({ ...options, env, grants, failed });
  } catch (error) {
    if (error instanceof LostGrant && starts < MOST_STARTS) return start(skill, options, context, starts + 1);
    throw error;
  } finally {
    // Most programs leave it empty, and then the step need not wait.
    if (entriesOf(temporary).length === 0) rmdir(temporary).catch(() => {});
    else await rm(temporary, { recursive: true, force: true }).catch(() => {});
  }
}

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
