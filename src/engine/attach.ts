/** Where a run's attachments are kept. */

import { existsSync } from "node:fs";
import { cp, mkdir, readdir, rename, rm } from "node:fs/promises";
import { join, parse } from "node:path";
import { unique } from "../base/lists.ts";
import type { Log } from "../base/log.ts";
import { ATTACHMENTS, familyDir, workspaceDir } from "../machine/folders.ts";
import { isReply, type Origin, type Run } from "../machine/state.ts";
import { isId } from "../services/platforms.ts";
import { readBytes, writeBytes } from "../services/tools/disk.ts";
import { safeFileName } from "../services/tools/file-name.ts";
import { insideWorkspace } from "../services/tools/workspace.ts";
import type { Store } from "../store/store.ts";

export interface Incoming {
  name: string;
  read(): Promise<Buffer>;
}

export interface Folders {
  home: string;
  workspaces: Record<string, string>;
}

/** Runs of every chat work in these. */
export const workflowWorkspaces = (workspaces: Record<string, string>) =>
  unique(Object.entries(workspaces).flatMap(([key, folder]) => (isId(key) ? [] : folder)));

/**
 * While another run has the turn in a workflow's workspace, a run's attachments wait on a shelf in Baton's state. A shelf
 * that exists is complete, and what the workspace has in their place does not count.
 */
const shelfOf = (home: string, family: string) => join(familyDir(home, family), ATTACHMENTS, family);

const usesShelf = (origin: Origin, { workspaces }: Folders) =>
  !isReply(origin) && workflowWorkspaces(workspaces).includes(origin.workspace);

/** Whether the run must take the workspace's turn before it looks at its attachments. The configuration may have changed. */
export const mayBeShelved = ({ origin, inputs }: Run, folders: Folders) =>
  inputs.files.length > 0 && (usesShelf(origin, folders) || existsSync(shelfOf(folders.home, origin.family)));

const remove = (path: string) => rm(path, { recursive: true, force: true });

/** The two places may be on different disks, so a rename will not do. */
const copy = (from: string, to: string) =>
  cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });

/**
 * Stores a new run's files, all or none, and returns their paths within its workspace. A configured workspace is
 * someone's own folder, so there they go into a subfolder and can replace nothing.
 */
export async function attachFiles(files: readonly Incoming[], origin: Origin, folders: Folders): Promise<string[]> {
  const [{ workspace, family }, { home }] = [origin, folders];
  const root = usesShelf(origin, folders) ? familyDir(home, family) : workspace;
  const folder = workspace === workspaceDir(home, family) ? "" : join(ATTACHMENTS, family);
  const paths: string[] = [];
  try {
    for (const file of files) {
      const bytes = await file.read();
      const { name, ext } = parse(safeFileName(file.name));
      let path = join(folder, name + ext);
      for (let copy = 2; paths.some((taken) => taken.toLowerCase() === path.toLowerCase()); copy++)
        path = join(folder, `${name}-${copy}${ext}`);
      await mkdir(root, { recursive: true });
      await writeBytes(await insideWorkspace(root, path), path, bytes);
      paths.push(path);
    }
    return paths;
  } catch (error) {
    await remove(folder && root === workspace ? join(workspace, folder) : familyDir(home, family));
    throw error;
  }
}

/** Moves a run's attachments into its workspace, if they are on its shelf. */
export async function unshelveAttachments({ workspace, family }: Origin, home: string): Promise<void> {
  const shelf = shelfOf(home, family);
  if (!existsSync(shelf)) return;
  const folder = join(await insideWorkspace(workspace, ATTACHMENTS), family);
  await Promise.all([remove(folder), remove(`${shelf}.part`)]);
  await copy(shelf, folder);
  await rename(shelf, `${shelf}.part`);
  await remove(`${shelf}.part`);
}

/** Moves all attachments out of a workspace, apart from those of one run and its retries, and those of a conversation. */
export async function shelveAttachments(workspace: string, except: string, home: string, store: Store): Promise<void> {
  if (!existsSync(join(workspace, ATTACHMENTS))) return;
  const folder = await insideWorkspace(workspace, ATTACHMENTS).catch(() => undefined);
  if (folder === undefined) return;
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const family = entry.name;
    if (family === except || !entry.isDirectory()) continue;
    const shelf = shelfOf(home, family);
    // A retry can outlive the run that it is named after. Anything else that is no run's belongs to the folder's owner.
    const origin = await store.retention.originOf(family);
    if (origin ? isReply(origin) : !existsSync(familyDir(home, family))) continue;
    if (!existsSync(shelf)) {
      await remove(`${shelf}.part`);
      await copy(join(folder, family), `${shelf}.part`);
      await rename(`${shelf}.part`, shelf);
    }
    await remove(join(folder, family));
  }
}

/** Takes a run's attachments out of a workspace that outlives it. That may be someone's folder, and no longer writable. */
export async function removeAttachments(
  { workspace, family }: Pick<Origin, "workspace" | "family">,
  log: Log,
): Promise<void> {
  await remove(join(workspace, ATTACHMENTS, family)).catch((err: unknown) =>
    log.warn({ err, run: family }, "A run's attachments could not be deleted"),
  );
}

/** Files that one run has, to be attached to another. */
export const filesIn = (workspace: string, paths: readonly string[]): Incoming[] =>
  paths.map((name) => ({ name, read: () => readBytes(join(workspace, name), name) }));
