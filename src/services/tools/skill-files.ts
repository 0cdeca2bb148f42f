/** A skill's own files, which a model that follows the skill may read and run. It gains no way into any other folder. */
import { readdir, realpath } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { ToolContext } from "./tool.ts";
import { insideWorkspace, readablePath } from "./workspace.ts";

const MOST_LISTED = 40;
const DEEPEST = 2;

const existing = (folder: string, path: string) =>
  insideWorkspace(folder, path)
    .then((real) => realpath(real))
    .catch(() => undefined);

/** The real path of something in a skill's folder. Nothing if it is missing or hidden, or if a link leads out. */
export async function inSkill(dir: string, path: string, files: ToolContext["files"]): Promise<string | undefined> {
  const real = await existing(dir, path);
  const hidden = real !== undefined && /(^|\/)\./.test(relative(await realpath(dir), real));
  return real !== undefined && !hidden && (await files.mayRead(real, [dir])) ? real : undefined;
}

/** A path in a folder of a skill that is being followed. A relative one means the workspace's, where that has it. */
export async function inSkills(
  { workspace, files, skillDirs }: ToolContext,
  path: string,
): Promise<string | undefined> {
  const dirs = skillDirs(path);
  const own = dirs.length > 0 && (await existing(workspace, path));
  for (const dir of own ? [] : dirs) {
    const real = await inSkill(dir, path, files);
    if (real !== undefined) return real;
  }
  return undefined;
}

/** The real path of a file to read or send: one of the workspace, or of a skill. */
export async function sourcePath(context: ToolContext, path: string): Promise<string> {
  return (await inSkills(context, path)) ?? readablePath(context, path);
}

async function namesIn(dir: string, folder = "", depth = DEEPEST): Promise<string[]> {
  const entries = await readdir(resolve(dir, folder), { withFileTypes: true }).catch(() => []);
  const shown = entries.filter(({ name }) => !/^\.|^node_modules$|^SKILL\.md$/.test(name)).slice(0, MOST_LISTED);
  const nested = shown.map((entry) =>
    entry.isDirectory() && depth > 0 ? namesIn(dir, `${folder}${entry.name}/`, depth - 1) : [folder + entry.name],
  );
  return (await Promise.all(nested)).flat();
}

/** What a model needs to know to use a skill's files with the tools that it has. Nothing, if the skill has none. */
export async function folderNote(dir: string, tools: { read?: string; run: boolean }): Promise<string | undefined> {
  const names = (await namesIn(dir)).sort();
  if (names.length === 0) return undefined;
  const listed = names.slice(0, MOST_LISTED).join(", ") + (names.length > MOST_LISTED ? ", …" : "");
  return [
    `This skill's folder is ${dir}, and the paths that the skill names are relative to it. It holds: ${listed}`,
    tools.read ? `Read them with ${tools.read}.` : "You have no tool to read them.",
    tools.run
      ? `Commands start in the workspace, so give exec_command a script's whole path, as in ${join(dir, "scripts/NAME")}. Write nothing in that folder.`
      : "You cannot run its scripts. If the task needs one, say so.",
  ].join("\n");
}
