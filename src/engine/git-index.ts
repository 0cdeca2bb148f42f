/**
 * Git reads a tracked file whose times differ from those in its index, and calls one that it cannot read changed. So
 * before a confined program starts, the index is brought up to date for the files that are closed to it.
 */

import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { SECOND, sleep, systemClock } from "../base/clock.ts";
import { DiskMemo } from "../base/disk-memo.ts";
import { tried } from "../base/errors.ts";
import { unique } from "../base/lists.ts";
import { realPath } from "../base/path-rules.ts";
import { readIfThere } from "../base/paths.ts";
import { GIT_OPTIONS, type Git, NO_FETCH, withoutFilters } from "../services/process/git.ts";
import { type ProcessHooks, runProcess } from "../services/process/run.ts";
import type { Reach } from "./file-limits.ts";

const TIMEOUT_MS = 10 * SECOND;
/** Together these outlast the second in which a file was written, and most holders of the index's lock. */
const TRIES = 8;
const PAUSE_MS = 200;

/** One refresh serves many steps, so none of them can stop it. */
const APART: ProcessHooks = {
  signal: new AbortController().signal,
  clock: systemClock,
  onSpawn: async () => {},
  redact: (text) => text,
};

interface Repository {
  top: string;
  gitDir: string;
  files: string[];
}

const refreshed = new DiskMemo<Promise<void>>();

/** Git runs only when one of the files, or the index, has changed. */
export async function refreshIndexes(reach: Reach, env: Record<string, string>): Promise<void> {
  const tops = reach.sealed.map(topAbove);
  for (const top of unique(tops.filter((each) => each !== undefined))) {
    const [gitDir, files] = [gitDirOf(top), reach.sealed.filter((_, i) => tops[i] === top)];
    // A new index would belong to Baton's user.
    if (gitDir === undefined || tried(() => statSync(gitDir).uid) !== process.getuid?.()) continue;
    await refreshed.get([gitDir, ...files].join("\0"), () => ({
      // Where git is missing or refuses the repository, it cannot mislead the program either.
      value: refresh({ top, gitDir, files }, confinedGit({ top, gitDir, files }, reach, env)).catch(() => {}),
      from: [...files, join(gitDir, "index"), join(gitDir, "index.lock")],
    }));
  }
}

function topAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return existsSync(join(folder, ".git")) ? folder : topAbove(folder);
}

/** In a linked worktree or a submodule, `.git` is a file that names the folder. */
function gitDirOf(top: string): string | undefined {
  const entry = join(top, ".git");
  const named = tried(() => statSync(entry).isFile() && /^gitdir: (.+)/.exec(readIfThere(entry))?.[1]);
  return realPath(named ? resolve(top, named) : entry);
}

/** A program may have made the repository, so this git gets only the index's folder and the files beyond its rights. */
function confinedGit({ top, gitDir, files }: Repository, { list, read }: Reach, env: Record<string, string>): Git {
  const options = {
    cwd: top,
    env: { ...env, ...NO_FETCH, GIT_LITERAL_PATHSPECS: "1", GIT_DIR: gitDir, GIT_WORK_TREE: top },
    grants: { list, read: [...read, ...files], write: [gitDir, "/dev/null"] },
    listing: true,
    timeoutMs: TIMEOUT_MS,
  };
  return async (...args) => (await runProcess({ ...options, argv: ["git", ...GIT_OPTIONS, ...args] }, APART)).text;
}

const secondOf = (path: string) => Math.floor((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / SECOND);

async function refresh({ top, gitDir, files }: Repository, git: Git): Promise<void> {
  const names = async (...args: string[]) => (await git(...args)).split("\0").slice(0, -1);
  const tracked = await names("ls-files", "-z", "--", ...files.map((file) => relative(top, file)));
  if (tracked.length === 0) return;
  const plain = await withoutFilters(git);
  const edited = await names(...plain, "ls-files", "--modified", "-z", "--", ...tracked);
  const unedited = tracked.filter((name) => !edited.includes(name));

  for (let tries = 0; tries < TRIES && unedited.length > 0; tries++) {
    const touched = await names(...plain, "diff-files", "--name-only", "-z", "--", ...unedited);
    // Git also distrusts the entry of a file that was written in the same second as the index.
    const [indexed, now] = [secondOf(join(gitDir, "index")), Date.now() / SECOND];
    const recent = unedited.map((name) => secondOf(join(top, name))).some((at) => at >= indexed && at <= now);
    if (touched.length === 0 && !recent) return;
    if (tries > 0) await sleep(systemClock, PAUSE_MS);
    // Only this takes the index's lock, at which another git command would fail. It does nothing while that is held.
    await git(...plain, "status", "--porcelain", "-uno", "--ignore-submodules", "--no-renames", "--", ...unedited);
  }
}
