/** With its filters off, git would compare a Git LFS file to the pointer that stands for it, and always find it changed. */

import { createHash } from "node:crypto";
import { lstat, readFile } from "node:fs/promises";
import { fileHash } from "../../base/hash.ts";

/** Makes a diff list the LFS files, with their modes and the ids of their pointers. */
export const LIST_LFS = ["--raw", "--no-abbrev", "--no-renames", "--no-relative", "-z", "--", ":(top,attr:filter=lfs)"];
/** An ordinary file that was one before, or is new. */
const ENTRY = /(?<=^|\0):(100\d+|0+) (100\d+) (\w+) \w+ [MA]\0([^\0]+)/g;
const LARGEST_POINTER = 1024;

export interface LfsFile {
  name: string;
  /** Of its pointer in the index. */
  id: string;
  sameMode: boolean;
}

export const lfsFilesIn = (list: string): LfsFile[] =>
  [...list.matchAll(ENTRY)].map(([, before, after, id = "", name = ""]) => ({ name, id, sameMode: before === after }));

export async function isAsStaged({ id, sameMode }: LfsFile, path: string): Promise<boolean> {
  if (!sameMode) return false;
  const isStaged = (blob: Buffer) =>
    createHash(id.length === 40 ? "sha1" : "sha256")
      .update(`blob ${blob.length}\0`)
      .update(blob)
      .digest("hex") === id;
  const { size } = await lstat(path);
  // An empty file has no pointer, and one that has not been downloaded is its pointer.
  if (size < LARGEST_POINTER && isStaged(await readFile(path))) return true;
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${await fileHash(path)}\nsize ${size}\n`;
  return isStaged(Buffer.from(pointer));
}
