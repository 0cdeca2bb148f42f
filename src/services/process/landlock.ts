/**
 * Confines a program to some files with Landlock. Node cannot make its system calls, so `bin/landlock.pl` does. The
 * launchers on npm grant listing only along with reading, so hiding a `.env` would make its folder look empty.
 */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_DIR } from "../../base/package.ts";
import { DEFAULT_PATH, findProgram } from "./environment.ts";

/** Each holds for all that lies below it. They are real paths: one with a link in it grants nothing. */
export interface FileGrants {
  list: string[];
  /** One that is not UTF-8 comes as bytes. */
  read: (string | Buffer)[];
  write: string[];
  /** A folder to write to, which the launcher makes while Baton records the start. */
  make?: string;
}

/** `partial` cannot keep a program from emptying a file, which Landlock has governed only since Linux 6.2. */
export type Confinement = "full" | "partial" | "none";

const SCRIPT = join(PACKAGE_DIR, "bin", "landlock.pl");
/** The numbers of `prctl`, `openat` and `close`. */
const SYSTEM_CALLS: Partial<Record<NodeJS.Architecture, number[]>> = { x64: [157, 257, 3], arm64: [167, 56, 57] };
const FULL_FROM_VERSION = 3;

let probed: { launcher: string[]; level: Confinement } | undefined;

function probe(): NonNullable<typeof probed> {
  // The system's own comes first, since a version manager's needs variables.
  const perl = findProgram("perl", { PATH: `${DEFAULT_PATH}:${process.env.PATH}` });
  const calls = SYSTEM_CALLS[process.arch];
  if (process.platform !== "linux" || !perl || !calls) return { launcher: [], level: "none" };
  const args = ["-f", SCRIPT, ...calls.map(String)];
  const version = Number(spawnSync(perl, [...args, "probe"], { env: {}, encoding: "utf8", timeout: 30_000 }).stdout);
  return { launcher: [perl, ...args], level: version >= FULL_FROM_VERSION ? "full" : version > 0 ? "partial" : "none" };
}

function landlock(): NonNullable<typeof probed> {
  probed ??= probe();
  return probed;
}

/** What this machine can enforce. */
export const confinement = (): Confinement => landlock().level;

export const launcherCommand = (): string[] => landlock().launcher;

export const GO = "go\0";

/** All the orders but `GO`. The program gets those grants and those variables, and no others. */
export function ordersFor(grants: FileGrants, argv: string[], cwd: string, env: Record<string, string>): Buffer {
  const orders = (verb: string, texts: string[]) => (texts.length > 0 ? `${verb} ${texts.join(`\0${verb} `)}\0` : "");
  const variables = Object.entries({ ...env, PWD: cwd }).map(([name, value]) => `${name}=${value}`);
  const read = grants.read.filter((path) => typeof path === "string");
  const text = [
    ...[orders("list", grants.list), orders("read", read), orders("write", grants.write)],
    orders("make", grants.make === undefined ? [] : [grants.make]),
    ...[orders("enter", [cwd]), orders("set", variables), orders("arg", argv)],
  ].join("");
  const bytes = grants.read.filter(Buffer.isBuffer).flatMap((path) => [Buffer.from("read "), path, Buffer.of(0)]);
  return Buffer.concat([...bytes, Buffer.from(text)]);
}
