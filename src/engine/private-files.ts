/** Searches a folder for what a confined program must not reach. */

import { type Dirent, existsSync } from "node:fs";
import { join } from "node:path";
import { DiskMemo } from "../base/disk-memo.ts";
import { entriesOf } from "../base/path-rules.ts";
import { WORKSPACE_FOLDERS } from "../services/skills/layers.ts";

const MOST_FOLDERS = 2000;
/** A folder with more subfolders holds data or build output. */
const CROWDED = 100;
const NOT_THE_PROJECTS = [".git", "node_modules", ...WORKSPACE_FOLDERS];

export const isEnvFile = (name: string) => /^\.env(rc|\.(?!example$|sample$|template$).+)?$/i.test(name);

/** A folder whose name is not UTF-8 cannot be searched. */
const mayBeSecret = (entry: Dirent) => isEnvFile(entry.name) || (entry.isDirectory() && entry.name.includes("\uFFFD"));

const isVirtualEnv = (path: string) => existsSync(join(path, "pyvenv.cfg"));

export interface EnvFiles {
  files: string[];
  searched: string[];
}

const envFiles = new DiskMemo<EnvFiles>();

/** The `.env` files in a project's first folders, apart from the `skipped` ones and the dot-entries of `userHome`. */
export function envFilesIn(root: string, skipped: string[], userHome: string): EnvFiles {
  const enters = (folder: string, name: string) =>
    !NOT_THE_PROJECTS.includes(name) &&
    !(folder === userHome && name.startsWith(".")) &&
    !skipped.includes(join(folder, name)) &&
    !isVirtualEnv(join(folder, name));
  return envFiles.get([root, userHome, ...skipped].join("\0"), () => {
    const found: EnvFiles = { files: [], searched: [] };
    for (const [folder, entries] of listings(root, enters)) {
      const named = entries.filter(mayBeSecret).map(({ name }) => join(folder, name));
      found.files.push(...named.filter((path) => !isVirtualEnv(path)));
      if (found.searched.push(folder) >= MOST_FOLDERS) break;
    }
    return { value: found, from: found.searched };
  });
}

/** A repository, skills or a `.env` file. A folder that is too large to search may hold any of them. */
export function privateEntryIn(root: string): string | undefined {
  let searched = 0;
  for (const [folder, entries] of listings(root, () => true)) {
    if (++searched > MOST_FOLDERS) return join(root, `… (over ${MOST_FOLDERS} folders)`);
    const found = entries.find(({ name }) => isEnvFile(name) || [".git", ...WORKSPACE_FOLDERS].includes(name));
    if (found) return join(folder, found.name);
  }
  return undefined;
}

/** Each folder with what it holds. The nearest to the root come first, and those in a crowded folder last. */
function* listings(root: string, enters: (folder: string, name: string) => boolean): Generator<[string, Dirent[]]> {
  const [first, last] = [[root], [] as string[]];
  for (const folders of [first, last]) {
    for (const folder of folders) {
      const entries = entriesOf(folder);
      yield [folder, entries];
      const inside = entries.filter((entry) => entry.isDirectory());
      for (const { name } of inside)
        if (enters(folder, name)) (inside.length > CROWDED ? last : folders).push(join(folder, name));
    }
  }
}
