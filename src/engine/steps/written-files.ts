/** Finds what a step has written in a shared workspace, and tells whether it is still the same. */

import { lstatSync, type Stats } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { tried } from "../../base/errors.ts";
import { giveWay } from "../../base/event-loop.ts";
import { fileHash, sha256 } from "../../base/hash.ts";

/**
 * Caches are left out, since they change when a program only reads. Git's `HEAD`, branches and tags, and the files at the
 * top of `node_modules`, where package managers note what is installed, stand for all the rest of those.
 */
const UNTRACKED_FOLDER = /\/(__pycache__|node_modules\/[^/]+)$/;
const UNTRACKED_IN_GIT = /\/\.git\/(?!(HEAD|refs|refs\/(heads|tags)(\/.+)?)$)/;

export async function trackedFiles(top: string, skipped: (string | undefined)[]): Promise<string[]> {
  const [folders, files] = [[top], [] as string[]];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      await giveWay();
      const path = join(folder, entry.name);
      const name = path.slice(top.length);
      if (UNTRACKED_IN_GIT.test(name) || skipped.includes(path)) continue;
      if (entry.isFile()) files.push(path);
      else if (entry.isDirectory() && !UNTRACKED_FOLDER.test(name)) folders.push(path);
    }
  }
  return files;
}

/** The branch that is checked out, if this is a repository's `HEAD`. A commit changes the branch's file, and not that one. */
async function branchAt(path: string): Promise<{ name: string; loose: string; packed: string } | undefined> {
  const name = path.endsWith("/.git/HEAD") ? /^ref: (refs\/\S+)/.exec(await textOf(path))?.[1] : undefined;
  if (name === undefined || name.includes("..")) return undefined;
  return { name, loose: join(dirname(path), name), packed: join(dirname(path), "packed-refs") };
}

/** Waiting for each answer would cost several times as much as the call itself. */
function fileAt(path: string): Stats | undefined {
  const entry = tried(() => lstatSync(path, { throwIfNoEntry: false }));
  return entry?.isFile() ? entry : undefined;
}

const textOf = async (path: string) => (fileAt(path) ? readFile(path, "utf8").catch(() => "") : "");

export async function hasChanged(path: string, since: number): Promise<boolean> {
  const branch = await branchAt(path);
  const entries = (branch ? [path, branch.loose, branch.packed] : [path]).map(fileAt);
  return entries.some((entry) => entry !== undefined && entry.ctimeMs >= since);
}

/** Nothing, if it cannot be read. */
export async function contentHash(path: string): Promise<string | undefined> {
  const branch = await branchAt(path);
  if (!branch) return fileHash(path).catch(() => undefined);
  const [loose, packed] = await Promise.all([textOf(branch.loose), textOf(branch.packed)]);
  const line = packed.split("\n").find((each) => each.endsWith(` ${branch.name}`));
  return sha256(`${branch.name} ${loose.trim() || line?.split(" ")[0]}`);
}
