/** With its filters off, git compares a Git LFS file to the pointer that stands for it, and so always finds it changed. */

import { createHash } from "node:crypto";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { fileHash } from "../../base/hash.ts";

/** Makes a diff list the LFS files, with their modes and the ids of their pointers. */
export const LIST_LFS = ["--raw", "--no-abbrev", "--no-renames", "--no-relative", "-z", "--", ":(top,attr:filter=lfs)"];
/** An ordinary file whose mode is as it was. */
const ENTRY = /(?<=^|\0):(100\d+) \1 (\w+) \w+ M\0([^\0]+)/g;

/** The names in such a list whose content is what their pointer says. */
export async function unchangedLfsFiles(top: string, list: string): Promise<string[]> {
  const names: string[] = [];
  for (const [, , id = "", name = ""] of list.matchAll(ENTRY))
    if (id === (await pointerId(join(top, name), id.length === 40 ? "sha1" : "sha256").catch(() => "")))
      names.push(name);
  return names;
}

/** The id that git gives to a file's pointer, which has only one spelling. */
async function pointerId(path: string, algorithm: string): Promise<string> {
  const [oid, { size }] = await Promise.all([fileHash(path), lstat(path)]);
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
  return createHash(algorithm).update(`blob ${pointer.length}\0${pointer}`).digest("hex");
}
