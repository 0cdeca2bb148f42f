/**
 * Git that is denied a file can give a wrong answer, and `git diff 2>/dev/null | wc -l` hides even a fatal error. So in a
 * confined program it keeps a trace, from which Baton tells whether that has happened.
 */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { unlessAborted } from "../../base/clock.ts";
import { isLossy } from "../../base/path-rules.ts";
import { clip } from "../../base/text.ts";
import { readBytes } from "../../services/tools/disk.ts";
import type { ToolContext } from "../../services/tools/tool.ts";
import { onlyReads } from "../../workflow/risk.ts";
import type { SkillText } from "../../workflow/skill/skill.ts";
import type { Reach } from "../file-limits.ts";
import { refreshIndex } from "../git-index.ts";

const TRACE = "git-trace";
/** After either of these, git shows no change in any file. */
const UNREAD = /^error cannot hash (.+)/m;
const UNFILTERED = /^error .*clean filter .* failed/m;
/** A command that may compare the working tree with the index. */
const COMPARES =
  /^cmd_name (status|diff|diff-files|diff-index) |^start .* (describe .*--dirty|ls-files .*(-m|--modified)\b)/m;

/** A closed file that git may wrongly take for modified, and its repository. */
export type Stale = { top: string; name: string };

export async function staleFiles(reach: Reach, tools: ToolContext): Promise<Stale[]> {
  const stale: Stale[] = [];
  for (const repository of reach.repositories) {
    // Git cannot be asked about a closed path whose name is not known exactly.
    const lossy = repository.closed.find(isLossy);
    const [name = lossy] = await unlessAborted(refreshIndex(repository, reach, tools.env), tools.signal);
    if (name !== undefined) stale.push({ top: repository.top, name });
  }
  return stale;
}

export function gitVariables(skill: SkillText, temporary: string, env: Record<string, string>): Record<string, string> {
  const trace = { GIT_TRACE2: join(temporary, TRACE), GIT_TRACE2_BRIEF: "1" };
  if (!onlyReads(skill) || env.GIT_CONFIG_COUNT) return trace;
  // Git LFS stores a copy of every file that it compares. A program that may commit needs those copies to stay.
  return { ...trace, GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "lfs.storage", GIT_CONFIG_VALUE_0: temporary };
}

/** Why the program's git may have given it a wrong answer, if that is so. */
export async function gitFault({ name }: SkillText, temporary: string, stale: Stale[]): Promise<string | undefined> {
  const file = join(temporary, TRACE);
  if (!existsSync(file)) return undefined;
  const why = faultIn(String(await readBytes(file, TRACE).catch(() => "")), stale);
  return why && `${name} is confined, and its git ${why} An operator can grant more under skills.paths.${name}.`;
}

function faultIn(trace: string, stale: Stale[]): string | undefined {
  const doubted = COMPARES.test(trace) ? stale.find(({ top }) => trace.includes(`worktree ${top}\n`)) : undefined;
  if (doubted && isLossy(doubted.name)) return `cannot read ${doubted.name}, whose name is not UTF-8. Rename it.`;
  if (doubted)
    return `cannot read ${doubted.name} to see whether it has changed. Run git status in ${doubted.top} as its owner, and try again.`;
  const unread = clip(UNREAD.exec(trace)?.[1] ?? "", 200);
  if (unread) return `cannot read ${unread}, and so shows no change at all. Leave it out: git diff -- ':!${unread}'.`;
  return UNFILTERED.test(trace) ? "could not run a filter, which may need to write below .git." : undefined;
}
