import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { ToolContext } from "./tool.ts";

const MAX_LINKS = 40;
const MAX_PATH_BYTES = 4096;

/**
 * The real absolute path of a file, which need not exist yet. Rejects a path that leads out of the workspace.
 * Open the returned path, never the given one: only the returned one was checked.
 */
export async function insideWorkspace(workspace: string, path: string): Promise<string> {
  const shown = JSON.stringify(clip(path, 200));
  if (path.includes("\0") || Buffer.byteLength(path) > MAX_PATH_BYTES) throw new Error(`${shown} is not a valid path.`);
  const root = await realpath(workspace);
  let links = 0;

  // `realpath` gives up on a missing file, yet a write through a dangling link would create the link's target.
  async function follow(target: string): Promise<string> {
    const real = await realpath(target).catch(() => undefined);
    if (real !== undefined) return real;
    const folder = await follow(dirname(target));
    const entry = join(folder, basename(target));
    const link = await readlink(entry).catch(() => undefined);
    if (link === undefined) return entry;
    if (++links > MAX_LINKS) throw new Error(`${shown} leads into a loop of symbolic links.`);
    return follow(resolve(folder, link));
  }

  const real = await follow(resolve(root, path));
  if (!isWithin(root, real)) {
    throw new Error(
      `${shown} leads outside the workspace. Use a path inside it, with no symbolic link that leaves it.`,
    );
  }
  return real;
}

/** A real path from the workspace, if it lies there. That way it still holds when Baton's home has moved. */
export async function shortPath(workspace: string, real: string): Promise<string> {
  const root = await realpath(workspace);
  return isWithin(root, real) ? relative(root, real) : real;
}

/** As `insideWorkspace`, for a file whose content is about to be shown or sent. */
export async function readablePath(
  { workspace, files }: Pick<ToolContext, "workspace" | "files">,
  path: string,
): Promise<string> {
  const real = await insideWorkspace(workspace, path);
  if (await files.mayRead(real)) return real;
  throw new Error(
    `Cannot use "${clip(path, 200)}": Baton's state and configuration, .env files, the home folder's dot-entries and other runs' files are closed to tools.`,
  );
}

/** The same for a file that is about to be written. A model that could write a skill could run anything, past every gate. */
export async function writablePath(context: ToolContext, path: string): Promise<string> {
  const { workspace, files } = context;
  const real = await insideWorkspace(workspace, path);
  for (const each of files.guarded) {
    const closed = await insideWorkspace(workspace, each).catch(() => undefined);
    // Some file systems do not tell upper case from lower.
    if (closed !== undefined && isWithin(closed.toLowerCase(), real.toLowerCase()))
      throw new Error(
        `Cannot write "${clip(path, 200)}": skills, settings and git's own files are not changed from a run.`,
      );
  }
  return readablePath(context, path);
}
