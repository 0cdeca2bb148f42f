/** A real PostgreSQL server of the tests' own, in a temporary folder and on loopback. */
import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../../src/services/process/environment.ts";
import { freePort } from "./ports.ts";

const DEBIAN = "/usr/lib/postgresql";

/** Debian keeps the server's programs off the PATH. */
function findPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const PATH = [process.env.PATH, ...versions.map((version) => join(DEBIAN, version, "bin"))].join(":");
  const initdb = findProgram("initdb", { PATH });
  return initdb && dirname(realpathSync(initdb));
}

export const POSTGRES_BIN = findPrograms();

/** Options for `spawn`, since a database server refuses to run as root. */
export function unprivileged() {
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
}

/** `files` go into its data folder, by name. */
export async function startPostgres(settings = {}, files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "baton-postgres-"));
  const user = unprivileged();
  if (user.uid !== undefined) chownSync(dir, user.uid, user.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(POSTGRES_BIN, program), ["-D", join(dir, "data"), ...args], { ...user, cwd: dir });
  const port = await freePort();
  const options = Object.entries({ port, listen_addresses: "127.0.0.1", unix_socket_directories: dir, ...settings });
  const flags = options.map(([name, value]) => `-c ${name}=${value}`).join(" ");
  const server = {
    url: `postgres://baton@127.0.0.1:${port}`,
    /** The folder of its Unix socket. */
    dir,
    start: () => run("pg_ctl", "start", "-w", "-l", join(dir, "log"), "-o", flags),
    /** As in a crash. */
    stop: () => run("pg_ctl", "stop", "-m", "immediate"),
    async close() {
      await server.stop().catch(() => {});
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await run("initdb", "-U", "baton", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(dir, "data", name), content, { mode: 0o600 });
    if (user.uid !== undefined) chownSync(join(dir, "data", name), user.uid, user.gid);
  }
  await server.start();
  return server;
}

/** The rows of the last statement, one a line. */
export function psql(url, sql, env = process.env) {
  const options = { encoding: "utf8", stdio: "pipe", env };
  return execFileSync(join(POSTGRES_BIN, "psql"), ["-XqAt", url, "-c", sql], options).trim();
}

/** The address of an empty database on a server. */
export function newDatabase(serverUrl) {
  const name = `baton_${randomBytes(6).toString("hex")}`;
  psql(`${serverUrl}/postgres`, `CREATE DATABASE ${name}`);
  return `${serverUrl}/${name}`;
}

/** The address of a copy that is made file by file, as a snapshot is. */
export function cloneDatabase(url) {
  const [server, name] = [new URL(".", url), new URL(url).pathname.slice(1)];
  const copy = `baton_${randomBytes(6).toString("hex")}`;
  psql(`${server}postgres`, `CREATE DATABASE ${copy} TEMPLATE ${name}`);
  return `${server}${copy}`;
}

export function dumpOf(url, ...flags) {
  return execFileSync(join(POSTGRES_BIN, "pg_dump"), [...flags, url], { encoding: "utf8" });
}

export function loadDump(url, input) {
  execFileSync(join(POSTGRES_BIN, "psql"), ["-Xq", "--set=ON_ERROR_STOP=1", "--file=-", url], { input });
}
