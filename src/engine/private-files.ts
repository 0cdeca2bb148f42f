/** Searches a folder for what a confined program must not reach. */

import { type Dirent, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { DiskMemo } from "../base/disk-memo.ts";
import { tried } from "../base/errors.ts";
import { giveWay, isSliceOver } from "../base/event-loop.ts";
import { LIMITS } from "../base/limits.ts";
import { entriesOf, isLossy, realPath } from "../base/path-rules.ts";
import { isWithin } from "../base/paths.ts";
import { WORKSPACE_FOLDERS } from "../services/skills/layers.ts";

const MOST_WRITABLE_FOLDERS = 2000;
const NOT_THE_PROJECTS = [".git", "node_modules"];

export const isEnvFile = (name: string) => /^\.env(rc|\.(?!example$|sample$|template$).+)?$/i.test(name);

/** A folder whose name is not UTF-8 cannot be searched. */
const mayBeSecret = (entry: Dirent) => isEnvFile(entry.name) || (entry.isDirectory() && isLossy(entry.name));

const isVirtualEnv = (path: string) => existsSync(join(path, "pyvenv.cfg"));

const listings = new DiskMemo<Record<"secrets" | "folders" | "links", string[]>>(LIMITS.projectFolders);

/** The entries that the search for `.env` files cares about. A folder is read again only when it has changed. */
function listing(folder: string) {
  return listings.get(folder, () => {
    const entries = entriesOf(folder).filter(({ name }) => !NOT_THE_PROJECTS.includes(name));
    const paths = (matches: (entry: Dirent) => boolean) =>
      entries.filter(matches).map(({ name }) => join(folder, name));
    const secrets = paths(mayBeSecret);
    const [folders, links] = [paths((entry) => entry.isDirectory()), paths((entry) => entry.isSymbolicLink())];
    const packages = entries.some(({ name }) => name === "pyvenv.cfg") ? ["lib", "lib64"] : [];
    const ours = (path: string) => !packages.some((name) => path === join(folder, name));
    return { value: { secrets, folders: folders.filter(ours), links: links.filter(ours) }, from: [folder] };
  });
}

export interface EnvFiles {
  files: string[];
  /** Whether the search ended within `LIMITS.projectFolders`. */
  complete: boolean;
}

/** The `.env` files below some folders, and below those that they link to. It takes real paths. */
export async function envFilesIn(roots: string[], skipped: string[]): Promise<EnvFiles> {
  const files: string[] = [];
  const avoided = new Set(skipped);
  const folders = new Set(roots);
  for (const folder of folders) {
    if (isSliceOver()) await giveWay();
    const found = listing(folder);
    for (const path of found.secrets) if (!isVirtualEnv(path)) files.push(path);
    for (const path of found.folders) if (!avoided.has(path)) folders.add(path);
    for (const link of found.links) {
      if (isSliceOver()) await giveWay();
      const target = tried(() => statSync(link, { throwIfNoEntry: false }))?.isDirectory() && realPath(link);
      if (target && !skipped.some((each) => isWithin(each, target))) folders.add(target);
    }
    if (folders.size > LIMITS.projectFolders) return { files, complete: false };
  }
  return { files, complete: true };
}

/** A repository, skills or a `.env` file. A folder that is too large to search may hold any of them. */
export function privateEntryIn(root: string): string | undefined {
  const folders = [root];
  for (const folder of folders) {
    const entries = entriesOf(folder);
    const found = entries.find(({ name }) => isEnvFile(name) || [".git", ...WORKSPACE_FOLDERS].includes(name));
    if (found) return join(folder, found.name);
    for (const entry of entries) if (entry.isDirectory()) folders.push(join(folder, entry.name));
    if (folders.length > MOST_WRITABLE_FOLDERS) return join(root, `… (over ${MOST_WRITABLE_FOLDERS} folders)`);
  }
  return undefined;
}
