import { isUtf8 } from "node:buffer";
import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { tried } from "./errors.ts";

/** Where a path really is, or nothing when it leads nowhere. */
export function realPath(path: string): string | undefined {
  // Asking is much cheaper than an exception.
  return existsSync(path) ? tried(() => realpathSync.native(path)) : undefined;
}

/** What a folder holds, or nothing when it cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  return tried(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Node puts this character for the bytes of a name that are not UTF-8. */
export const isLossy = (path: string) => path.includes("\uFFFD");

/** The paths, as bytes, for which a lossy one may stand. */
function bytesOf(path: string): Buffer[] {
  const names = tried(() => readdirSync(dirname(path), "buffer")) ?? [];
  const meant = names.filter((name) => !isUtf8(name) && String(name) === basename(path));
  return meant.map((name) => Buffer.concat([Buffer.from(join(dirname(path), sep)), name]));
}

/**
 * Which paths are open. Everything is, until it is closed. The rule nearest to a path decides, and of two rules for the
 * same path the later one does. Rules follow symbolic links, and one for a path that does not exist is dropped, unless it seals it.
 */
export class PathRules {
  /** Every folder whose entries have had a bearing on the rules so far. */
  readonly consulted = new Set<string>();
  readonly #open = new Map([[sep as string, true]]);
  readonly #sealed = new Set<string>();

  open(paths: readonly string[]): this {
    return this.#set(paths, true);
  }

  close(paths: readonly string[]): this {
    return this.#set(paths, false);
  }

  /** Closes these, even before they exist, but lets the names in them be listed. */
  seal(paths: readonly string[]): this {
    for (const path of paths) {
      const real = realPath(path) ?? join(realPath(dirname(path)) ?? dirname(path), basename(path));
      this.consulted.add(dirname(path));
      this.#open.set(real, false);
      this.#sealed.add(real);
    }
    return this;
  }

  /** Takes a real path. */
  allows(path: string): boolean {
    return this.#open.get(path) ?? this.allows(dirname(path));
  }

  /**
   * The fewest whole files and folders that hold all that is open and nothing that is closed. A folder with something
   * closed below it is not among them, and its other entries are.
   */
  trees(): (string | Buffer)[] {
    const mixed = this.#above(() => true);
    const within = (path: string): string[] => {
      if (!mixed.has(path)) return [path];
      this.consulted.add(path);
      // A link needs no rule of its own: what counts is where it leads.
      const entries = entriesOf(path).flatMap((entry) => (entry.isSymbolicLink() ? [] : join(path, entry.name)));
      return entries.filter((entry) => !this.#open.has(entry)).flatMap(within);
    };
    const covered = (path: string) => path !== sep && this.allows(dirname(path)) && !mixed.has(dirname(path));
    const trees = [...this.#open].flatMap(([path, open]) => (open && !covered(path) ? within(path) : []));
    return [...trees, ...trees.filter(isLossy).flatMap(bytesOf)];
  }

  /** The outermost of the closed paths. */
  closed(): string[] {
    return [...this.#open].flatMap(([path, open]) => (!open && this.allows(dirname(path)) ? path : []));
  }

  /** The open folders that `trees` leaves out. The right to list one holds for all that is below it. */
  mixedFolders(): { listable: string[]; unlistable: string[] } {
    const hiding = this.#above((path) => !this.#sealed.has(path));
    const all = [...this.#above(() => true)].filter((folder) => this.allows(folder));
    return {
      listable: all.filter((folder) => !hiding.has(folder)),
      unlistable: all.filter((folder) => hiding.has(folder)),
    };
  }

  /** The folders above those of the closed paths that count. */
  #above(counts: (closed: string) => boolean): Set<string> {
    const folders = new Set<string>();
    for (const [path, open] of this.#open) {
      if (open || !this.allows(dirname(path)) || !counts(path)) continue;
      for (let below = path; below !== sep; below = dirname(below)) folders.add(dirname(below));
    }
    return folders;
  }

  #set(paths: readonly string[], open: boolean): this {
    for (const path of paths) {
      // A lossy path leads nowhere, and must close what it stands for all the same.
      const real = realPath(path) ?? (!open && isLossy(path) ? path : undefined);
      this.consulted.add(dirname(path));
      if (real === undefined || real === sep) continue;
      this.#open.set(real, open);
      this.#sealed.delete(real);
    }
    return this;
  }
}
