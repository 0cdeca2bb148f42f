/** A low-risk tool passes no gate, so this one runs none of the programs that a repository's configuration names. */
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { MINUTE } from "../../base/clock.ts";
import { mapInSlices } from "../../base/event-loop.ts";
import { GIT_OPTIONS, type Git, NO_FETCH, withoutFilters } from "../process/git.ts";
import { flag, optional, text } from "./args.ts";
import { isAsStaged, LIST_LFS, lfsFilesIn } from "./git-lfs.ts";
import { defineTool } from "./tool.ts";
import { insideWorkspace } from "./workspace.ts";

const GIT = [
  ...["git", ...GIT_OPTIONS],
  // Otherwise a diff may rewrite the index.
  ...["-c", "diff.autoRefreshIndex=false", "-c", "core.quotePath=false"],
];
const DIFF = [
  ...["diff", "--no-color", "--no-ext-diff", "--no-textconv"],
  // Looking into a submodule starts another git, under that submodule's configuration.
  ...["--ignore-submodules=dirty", "--submodule=short"],
];

export const gitDiff = defineTool({
  name: "git_diff",
  description: "Show the uncommitted changes of a git repository in the workspace. Empty when there are none.",
  risk: "low",
  programs: ["git"],
  args: z.object({
    path: optional(text(), "Only this file or folder, relative to workdir."),
    staged: optional(flag, "Show the staged changes instead of the unstaged ones."),
    workdir: optional(text(), "The repository's folder, if it is not the workspace itself."),
  }),
  touches: () => ({ reads: "any" }),
  async run({ path, staged, workdir = "." }, context) {
    const root = await insideWorkspace(context.workspace, ".");
    const cwd = await insideWorkspace(root, workdir);
    const paths = path === undefined ? [] : [await insideWorkspace(root, resolve(cwd, path))];
    const env = { ...context.env, ...NO_FETCH, GIT_CEILING_DIRECTORIES: dirname(root) };
    const run = (args: string[], listing: boolean) =>
      context.runProcess({ argv: [...GIT, ...args], cwd, env, listing, timeoutMs: MINUTE });
    const git: Git = async (...args) => (await run(args, true)).text;

    const top = await requireOwnRepository(git, root, cwd);
    const diff = [...(await withoutFilters(git)), ...DIFF, ...(staged ? ["--cached"] : [])];
    const wanted = paths.map((each) => `:(literal)${each}`);
    const changed = (await git(...diff, "--name-only", "--no-renames", "--no-relative", "-z", "--", ...wanted)).split(
      "\0",
    );
    const open = await mapInSlices(changed, (name) => name === "" || context.files.mayRead(resolve(top, name)));
    const closed = changed.filter((_, i) => !open[i]);
    const shown = new Set(changed.filter((_, i) => open[i]));
    const large = staged ? [] : lfsFilesIn(await git(...diff, ...LIST_LFS)).filter(({ name }) => shown.has(name));
    const skipped = [...closed, ...large.map(({ name }) => name)].map((name) => `:(top,literal,exclude)${name}`);
    const result = await run([...diff, "--", ...(wanted.length > 0 ? wanted : [":/"]), ...skipped], false);
    for (const file of large) {
      context.signal.throwIfAborted();
      if (!(await isAsStaged(file, resolve(top, file.name)))) result.text += `Git LFS file ${file.name} differs\n`;
    }
    return result;
  },
});

/** A `.git` file, a link, `core.worktree` or a list of alternates can each point git somewhere else. Returns its top folder. */
async function requireOwnRepository(git: Git, root: string, cwd: string): Promise<string> {
  const places = await git(
    ...["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"],
    ...["--git-path", "index", "--git-path", "objects", "--git-path", "objects/pack"],
  );
  const lines = places.slice(0, -1).split("\n");
  const outside = (cause?: unknown) =>
    new Error("This repository keeps its files outside the workspace, where git_diff does not read.", { cause });
  // A path that holds a line break, or bytes that are not UTF-8, cannot be checked.
  if (lines.length !== 6 || places.includes("\uFFFD")) throw outside();
  const [top = "", , , , objects = ""] = await Promise.all(
    lines.map((line) => insideWorkspace(root, resolve(cwd, line))),
  ).catch((cause: unknown) => Promise.reject(outside(cause)));
  if (existsSync(resolve(objects, "info/alternates"))) throw outside();
  return top;
}
