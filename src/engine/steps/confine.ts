/** Runs a skill's program within what it declares. */
import { existsSync, mkdirSync, realpathSync, renameSync } from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Decoded } from "../../base/decode.ts";
import { randomId } from "../../base/hash.ts";
import { isShared } from "../../machine/folders.ts";
import { ExitFailure, type ProcessOptions } from "../../services/process/run.ts";
import { WORKSPACE_FOLDERS } from "../../services/skills/layers.ts";
import type { ToolContext } from "../../services/tools/tool.ts";
import type { SkillText } from "../../workflow/skill/skill.ts";
import { gitFault, gitVariables, staleFiles } from "./confined-git.ts";
import { PermanentError, type StepContext } from "./context.ts";

const REFUSAL = /permission denied|EACCES|PermissionError|operation not permitted|EXDEV|cross-device/i;
/** Where a complaint has a path: in quotes, or as in `grep: src: Permission denied`. */
const PATHS = /(?<=['"‘])[^'"‘’\n]{1,1024}(?=['"’])|(?<=: )[^:'"‘\n]{1,1024}(?=: permission denied)/gi;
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

async function start({ skill, tools, setUp }: Program, context: StepContext): Promise<Decoded> {
  const limits = context.fileLimits();
  // The grants follow from Baton's variables, never the skill's own, or it could name what it is granted.
  const [options, reach] = await Promise.all([setUp(), limits.grants(skill, tools.env)]);
  const stale = await staleFiles(reach, tools);
  // In Baton's state, so that no other confined program can look into it.
  const own = limits.ownFolder;
  if (!existsSync(own)) mkdirSync(own, { recursive: true });
  const temporary = join(realpathSync.native(own), `tmp-${randomId(8)}`);
  try {
    const folders = { TMPDIR: temporary, TMP: temporary, TEMP: temporary, XDG_CACHE_HOME: temporary };
    const running = tools.runProcess({
      ...options,
      env: { ...options.env, ...folders, ...gitVariables(skill, temporary, options.env) },
      grants: { ...reach, make: temporary },
      failed: (stderr) => couldNotList(stderr, reach.unlisted),
    });
    const stdout = await running.catch(async (error: unknown) => {
      const fault = error instanceof ExitFailure && (await gitFault(skill, temporary, stale));
      throw fault ? new ExitFailure(`${error.message}\n${fault}`) : error;
    });
    const fault = await gitFault(skill, temporary, stale);
    if (fault) throw new PermanentError(fault);
    return stdout;
  } finally {
    // The step does not wait for this. What is left behind is pruned with the run.
    remove(temporary).catch(() => {});
  }
}

/** Most programs leave it empty. */
const remove = (folder: string) => rmdir(folder).catch(() => rm(folder, { recursive: true, force: true }));

/** `grep -r TODO . | wc -l` ends well, and prints 0, when it was refused a folder. It may have changed folder first. */
function couldNotList(stderr: string, unlisted: string[]): boolean {
  const refusals = stderr.split("\n").filter((line) => REFUSAL.test(line));
  const names = refusals.flatMap((line) =>
    /(working|current) directory/.test(line) ? "." : (line.match(PATHS) ?? []),
  );
  const endings = names.map((name) => join("/", name).replace(/\/$/, ""));
  return unlisted.some((folder) => endings.some((ending) => folder.endsWith(ending)));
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
    "It cannot read Baton's state and configuration, .env files, other runs' files, the home folder's dot-entries, or most of /proc and /dev, nor list a folder above Baton's state, another chat's workspace or a dot-entry of the home folder.",
    `An operator can grant more under skills.paths.${name}.`,
  ].join(" ");
}
