/**
 * Git reads a tracked file whose times differ from those in its index, and calls one that it cannot read modified. So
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
import { GIT_OPTIONS, NO_FETCH, withoutFilters } from "../services/process/git.ts";
import type { FileGrants } from "../services/process/landlock.ts";
import { type ProcessHooks, runProcess } from "../services/process/run.ts";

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

export interface Repository {
  top: string;
  gitDir: string;
  /** The files and folders in it that a program cannot read. */
  closed: string[];
}

/** The repositories that hold any of these real paths. */
export function repositoriesOf(closed: string[]): Repository[] {
  const tops = closed.map(topAbove);
  return unique(tops.filter((top) => top !== undefined)).flatMap((top) => {
    const gitDir = gitDirOf(top);
    return gitDir === undefined ? [] : { top, gitDir, closed: closed.filter((_, i) => tops[i] === top) };
  });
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

const answers = new DiskMemo<Promise<string[]>>();

/** Gives the closed files that git may still take for modified. It runs only when one of them, or the index, has changed. */
export async function refreshIndex(
  repository: Repository,
  grants: Omit<FileGrants, "write">,
  env: Record<string, string>,
): Promise<string[]> {
  const { top, gitDir, closed } = repository;
  // Where git is missing or refuses the repository, it cannot mislead the program either.
  const once = (question: string, from: string[], ask: (index: Index) => Promise<string[]>) =>
    answers.get([question, gitDir, ...closed].join("\0"), () => ({
      value: ask(new Index(repository, grants, env)).catch(() => []),
      from: [join(gitDir, "index"), ...from],
    }));
  const tracked = await once("tracked", [], (index) => index.tracked());
  if (tracked.length === 0) return [];
  const watched = [join(gitDir, "index.lock"), ...tracked.map((name) => join(top, name))];
  return once("stale", watched, (index) => index.refresh(tracked));
}

const secondOf = (path: string) => Math.floor((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / SECOND);

class Index {
  readonly #repository: Repository;
  readonly #grants: FileGrants;
  readonly #env: Record<string, string>;
  /** A new index would belong to Baton's user. */
  readonly #isOurs: boolean;

  /** A program may have made the repository, so this git is confined too. It gets just the closed paths and the index's folder. */
  constructor(repository: Repository, { list, read }: Omit<FileGrants, "write">, env: Record<string, string>) {
    const { top, gitDir, closed } = repository;
    this.#repository = repository;
    this.#isOurs = tried(() => statSync(gitDir).uid) === process.getuid?.();
    this.#grants = { list, read: [...read, ...closed], write: ["/dev/null", ...(this.#isOurs ? [gitDir] : [])] };
    this.#env = { ...env, ...NO_FETCH, GIT_DIR: gitDir, GIT_WORK_TREE: top };
  }

  tracked(): Promise<string[]> {
    return this.#names(["ls-files"]);
  }

  /** Gives the files for which that did not work. */
  async refresh(tracked: string[]): Promise<string[]> {
    const { top, gitDir } = this.#repository;
    const plain = await withoutFilters((...args) => this.#git(args));
    // With its filter off, any file that has one looks edited.
    const edited = new Set(await this.#names([...plain, "ls-files", "--modified"], "literal,attr:!filter"));
    for (let tries = 0; ; tries++) {
      const touched = new Set(await this.#names([...plain, "diff-files", "--name-only"]));
      // Git also distrusts the entry of a file that was written no earlier than the second of the index.
      const indexed = secondOf(join(gitDir, "index"));
      const stale = tracked.filter(
        (name) => !edited.has(name) && (touched.has(name) || secondOf(join(top, name)) >= indexed),
      );
      const mendable = this.#isOurs && stale.some((name) => secondOf(join(top, name)) <= Date.now() / SECOND);
      if (!mendable || tries === TRIES) return stale;
      if (tries > 0) await sleep(systemClock, PAUSE_MS);
      // Only this takes the index's lock, at which another git command would fail. It does nothing while that is held.
      await this.#names([...plain, "status", "--porcelain", "-uno", "--ignore-submodules", "--no-renames"]);
    }
  }

  /** What a command lists among the closed paths. */
  async #names(command: string[], magic = "literal"): Promise<string[]> {
    const { top, closed } = this.#repository;
    const paths = closed.map((path) => `:(${magic})${relative(top, path)}`);
    return (await this.#git([...command, "-z", "--", ...paths])).split("\0").slice(0, -1);
  }

  async #git(args: string[]): Promise<string> {
    const line = { argv: ["git", ...GIT_OPTIONS, ...args], cwd: this.#repository.top, env: this.#env };
    return (await runProcess({ ...line, grants: this.#grants, listing: true, timeoutMs: TIMEOUT_MS }, APART)).text;
  }
}
