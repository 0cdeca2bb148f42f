/** What on disk an approval binds to: the files, folders and globs that its arguments name, and a skill's own code. */

import { realpathSync, type Stats } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { fileHash, sha256 } from "../../base/hash.ts";
import { isObject, type JsonObject, stringsIn } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { distinct, unique } from "../../base/lists.ts";
import { isWithin } from "../../base/paths.ts";

export interface Named {
  /** In the workspace. `path` is the real one. */
  files: { name: string; path: string; size: number }[];
  /** Folders and globs. */
  sets: { name: string; count: number; hash: string }[];
  /** Past the limit, outside the workspace, or behind a variable. */
  unbound: string[];
}

/** Running a skill changes these, and they are not its code. */
const NOT_CODE = [".git", "__pycache__"];
const LONGEST_PATH = 1024;
const LARGEST_SCRIPT = 256 * 1024;

const entryAt = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

/** Only the shell knows where such a path leads. */
export const startsWithVariable = (path: string) => /^\$\{?\w+\}?\/\S*$/.test(path);

/** `"$PWD"/site` and `$(pwd)/site` are each one path, and not the workspace followed by another. */
const withWholePaths = (command: string) =>
  command.replace(/\$\(pwd\)|`pwd`/g, "$$PWD").replace(/"(\$\w+|\$\{\w+\})"(?=\/)/g, "$1");

/** Every piece of a command that may be a path: its words, its quotations, and the sides of `site:/srv`. */
function wordsOf(command: string): string[] {
  const words = (command.match(/(?:\\.|[^\s;|&<>()='"@\\])+/g) ?? []).map((word) => word.replace(/\\(.)/g, "$1"));
  return [...words, ...command.split(/['"]/)].flatMap((word) =>
    word.includes("://") ? word : [word, ...word.split(":")],
  );
}

/** A path is named by a whole value, a line of one, or a word of a command. */
function mentions(input: JsonObject, cwd: string | undefined, userHome: string): { words: string[]; bases: string[] } {
  const commands = [input.command, isObject(input.entrypoint) ? input.entrypoint.command : undefined]
    .filter((command) => typeof command === "string")
    .map(withWholePaths);
  const expanded = (word: string) =>
    word.replace(/^\$(PWD\b|\{PWD\})/, ".").replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => userHome);
  const words = [...stringsIn(input).flatMap((text) => text.split("\n", 100)), ...commands.flatMap(wordsOf)].map(
    expanded,
  );
  const entered = commands.flatMap((command) => [...command.matchAll(/(?:\bcd|\s-C)\s+["']?([^\s;|&"')]+)/g)]);
  const bases = [".", cwd, input.workdir, input.cwd, ...entered.map(([, folder = ""]) => expanded(folder))];
  return {
    words: unique(words.map((text) => text.trim())).filter((text) => text && text.length <= LONGEST_PATH),
    bases: unique(bases.filter((base) => typeof base === "string")),
  };
}

/** `home` is Baton's state, which changes by itself. `code` is bound apart, and so is not reported as left out. */
export async function namedBy(
  inputs: readonly JsonObject[],
  where: { workspace: string; home: string; userHome: string; cwd?: string; code: string[] },
): Promise<Named> {
  const named = inputs.flatMap((input) => {
    const { words, bases } = mentions(input, where.cwd, where.userHome);
    return words.flatMap((word) => bases.map((base) => [word, base] as const));
  });
  const [root, home] = [realpathSync.native(where.workspace), realpathSync.native(where.home)];
  const files = new Map<string, number>();
  const sets = new Map<string, Named["sets"][number]>();
  const unbound = new Set<string>();
  const room = { files: LIMITS.boundFiles, bytes: LIMITS.boundBytes };

  for (const [word, base] of distinct(named)) {
    const literal = await entryAt(resolve(root, base, word));
    if (!literal && startsWithVariable(word)) unbound.add(word);
    const pattern = literal || /\s/.test(word) ? undefined : picomatch.scan(word, { nonegate: true });
    if (!literal && !pattern?.isGlob) continue;
    const path = await realpath(resolve(root, base, pattern?.base ?? word)).catch(() => undefined);
    if (path === undefined) continue;
    const name = relative(root, path);
    if (!isWithin(root, path)) {
      const isProgram = literal && !literal.isDirectory() && (!literal.isFile() || (literal.mode & 0o111) !== 0);
      const isCode = where.code.some((dir) => isWithin(dirname(dir), resolve(root, base, word)));
      if (!isProgram && !isCode && path !== "/") unbound.add(word);
    } else if (literal?.isFile()) files.set(path, literal.size);
    else {
      const shown = pattern ? join(name, pattern.glob) : `${name || "."}/`;
      if (sets.has(shown) || unbound.has(shown)) continue;
      const members = await membersOf(path, pattern?.glob, isWithin(home, root) ? undefined : home, room);
      if (!members) unbound.add(shown);
      else if (members.length > 0)
        sets.set(shown, { name: shown, count: members.length, hash: sha256(members.join("\0")) });
    }
  }
  return {
    files: [...files].map(([path, size]) => ({ name: relative(root, path), path, size })),
    sets: [...sets.values()],
    unbound: [...unbound],
  };
}

/** Each file below a folder, or each that a glob takes in, with its hash. Nothing when they do not fit the `room` that is left. */
async function membersOf(
  top: string,
  glob: string | undefined,
  except: string | undefined,
  room: { files: number; bytes: number },
): Promise<string[] | undefined> {
  const matches = glob === undefined ? () => true : picomatch(glob, { dot: true, nonegate: true });
  const depth = glob === undefined || glob.includes("**") ? Infinity : glob.split("/").length;
  const folders = [{ path: top, taken: glob === undefined, level: 1 }];
  const seen = new Set([top, except]);
  const found: { path: string; mode: number }[] = [];
  let [entries, bytes] = [0, 0];
  for (const folder of folders) {
    for (const name of (await readdir(folder.path).catch(() => [])).sort()) {
      if (++entries > room.files) return undefined;
      const path = join(folder.path, name);
      const taken = folder.taken || matches(relative(top, path));
      const entry = taken || folder.level < depth ? await entryAt(path) : undefined;
      if (entry?.isFile() && taken) {
        found.push({ path, mode: entry.mode & 0o111 });
        bytes += entry.size;
      } else if (entry?.isDirectory() && name !== ".git") {
        const real = await realpath(path);
        if (seen.size < seen.add(real).size) folders.push({ path, taken, level: folder.level + 1 });
      }
    }
  }
  if (bytes > room.bytes) return undefined;
  room.files -= found.length;
  room.bytes -= bytes;
  const members: string[] = [];
  for (const { path, mode } of found) members.push(`${path} ${mode} ${await fileHash(path).catch(() => "unreadable")}`);
  return members;
}

/** The hashes of a skill's files, and of the code beside its folder that it may share with others. */
export async function codeOf(skillDir: string, home: string): Promise<string[]> {
  const [seen, shared] = [new Set([home]), new Set(["lib"])];
  const hashes = await folderHashes(skillDir, seen, shared);
  for (const name of shared) {
    const path = join(dirname(skillDir), name);
    const entry = await entryAt(path);
    if (entry?.isFile()) hashes.push(`../${name}`, await fileHash(path));
    else if (entry?.isDirectory()) hashes.push(`../${name}/`, ...(await folderHashes(path, seen, shared)));
  }
  return hashes;
}

/**
 * Follows symbolic links, since the program will. `seen` holds folders to leave out, and guards against loops. `shared`
 * gains the names that the files mention as `../NAME`.
 */
async function folderHashes(dir: string, seen: Set<string>, shared: Set<string>): Promise<string[]> {
  const real = await realpath(dir).catch(() => undefined);
  if (real === undefined || seen.has(real)) return [];
  seen.add(real);
  const hashes: string[] = [];
  for (const name of (await readdir(dir)).filter((entry) => !NOT_CODE.includes(entry)).sort()) {
    const path = join(dir, name);
    const entry = await entryAt(path);
    if (entry?.isDirectory()) hashes.push(`${name}/`, sha256((await folderHashes(path, seen, shared)).join("\n")));
    if (!entry?.isFile()) continue;
    hashes.push(name, await fileHash(path));
    if (entry.size > LARGEST_SCRIPT) continue;
    for (const [, beside = ""] of (await readFile(path, "latin1")).matchAll(/\.\.\/(\w[\w.-]*)/g)) shared.add(beside);
  }
  return hashes;
}
