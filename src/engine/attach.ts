import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { join, parse } from "node:path";
import type { Log } from "../base/log.ts";
import { ATTACHMENTS, familyDir, workspaceDir } from "../machine/folders.ts";
import { isReply, type Origin, type Run } from "../machine/state.ts";
import { isId } from "../services/platforms.ts";
import { readBytes, writeBytes } from "../services/tools/disk.ts";
import { safeFileName } from "../services/tools/file-name.ts";
import { insideWorkspace } from "../services/tools/workspace.ts";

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
  Object.entries(workspaces).flatMap(([key, folder]) => (isId(key) ? [] : folder));

/**
 * Where attachments wait for their run's first turn in a workflow's workspace. A program that may write there is granted
 * the folder whole, and so could read what arrived while it worked.
 */
const stagedIn = (home: string, family: string) => join(familyDir(home, family), ATTACHMENTS, family);

/**
 * Stores a new run's files, all or none, and returns their paths within its workspace. A configured workspace is
 * someone's own folder, so there they go into a subfolder and can replace nothing.
 */
export async function attachFiles(files: readonly Incoming[], origin: Origin, folders: Folders): Promise<string[]> {
  if (files.length === 0) return [];
  const [{ workspace, family }, { home }] = [origin, folders];
  const staged = !isReply(origin) && workflowWorkspaces(folders.workspaces).includes(workspace);
  const root = staged ? familyDir(home, family) : workspace;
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
    await rm(folder && !staged ? join(workspace, folder) : familyDir(home, family), { recursive: true, force: true });
    throw error;
  }
}

export const hasStagedFiles = ({ origin, inputs }: Run, home: string) =>
  inputs.files.length > 0 && existsSync(stagedIn(home, origin.family));

/** Moves them into the workspace. After a crash it goes on with those that are left. */
export async function placeStagedFiles({ workspace, family }: Origin, home: string): Promise<void> {
  const folder = stagedIn(home, family);
  for (const name of await readdir(folder)) {
    const path = join(ATTACHMENTS, family, name);
    await writeBytes(await insideWorkspace(workspace, path), path, await readBytes(join(folder, name), name));
  }
  await rm(folder, { recursive: true });
}

/** Takes a run's attachments out of a workspace that outlives it. That may be someone's folder, and no longer writable. */
export async function removeAttachments(
  { workspace, family }: Pick<Origin, "workspace" | "family">,
  log: Log,
): Promise<void> {
  await rm(join(workspace, ATTACHMENTS, family), { recursive: true, force: true }).catch((err: unknown) =>
    log.warn({ err, run: family }, "A run's attachments could not be deleted"),
  );
}

/** Files that one run has, to be attached to another. */
export const filesIn = (workspace: string, paths: readonly string[]): Incoming[] =>
  paths.map((name) => ({ name, read: () => readBytes(join(workspace, name), name) }));
