/**
 * Git reads a tracked file whose size or times differ from those in its index, and calls one that it cannot read changed.
 * So before a confined program starts, the index is brought up to date for the files that are closed to it.
 */

import { execFile } from "node:child_process";
import { existsSync, lstatSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { SECOND } from "../base/clock.ts";
import { DiskMemo } from "../base/disk-memo.ts";
import { unique } from "../base/lists.ts";
import { GIT_OPTIONS, type Git, NO_FETCH, withoutFilters } from "../services/process/git.ts";

const TIMEOUT_MS = 10 * SECOND;
/** The clock that stamps files lags by up to one tick of the kernel. */
const TICK_MS = 20;

const refreshed = new DiskMemo<Promise<void>>();

function repositoryOf(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return existsSync(join(folder, ".git")) ? folder : repositoryOf(folder);
}

/** Does what `git status` does to an index. Git runs only when one of the files, or the index, has changed. */
export async function refreshIndexes(closed: string[], env: Record<string, string>): Promise<void> {
  const repositories = closed.map(repositoryOf);
  for (const top of unique(repositories.filter((each) => each !== undefined))) {
    const files = closed.filter((_, i) => repositories[i] === top);
    await refreshed.get(files.join("\0"), () => ({
      // Where git is missing or refuses the repository, it cannot mislead the program either.
      value: refresh(top, files, env).catch(() => {}),
      from: [...files, join(top, ".git/index")],
    }));
  }
}

async function refresh(top: string, files: string[], env: Record<string, string>): Promise<void> {
  const options = { cwd: top, env: { ...env, ...NO_FETCH, GIT_LITERAL_PATHSPECS: "1" }, timeout: TIMEOUT_MS };
  const git: Git = async (...args) => (await promisify(execFile)("git", [...GIT_OPTIONS, ...args], options)).stdout;
  const listed = await git("ls-files", "-z", "--", ...files.map((file) => relative(top, file)));
  const tracked = listed.split("\0").slice(0, -1);
  if (tracked.length === 0) return;

  // Git distrusts an entry for a file that was written in the same second as the index.
  const newest = Math.max(
    ...tracked.map((name) => lstatSync(join(top, name), { throwIfNoEntry: false })?.mtimeMs ?? 0),
  );
  const wait = (Math.floor(newest / SECOND) + 1) * SECOND + TICK_MS - Date.now();
  if (wait > 0) await setTimeout(Math.min(wait, SECOND + TICK_MS));
  const status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules", "--no-renames"];
  await git(...(await withoutFilters(git)), ...status, "--", ...tracked);
}
