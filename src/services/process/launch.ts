/** Starts a program behind a gate, so that its process group can be recorded before it does anything. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { codeOf, messageOf, tried } from "../../base/errors.ts";
import type { ProcessGroup } from "../../machine/state.ts";
import { findProgram } from "./environment.ts";
import { groupOf } from "./group.ts";
import { type FileGrants, GO, launcherCommand, ordersFor } from "./landlock.ts";
import { MARK_VARIABLE } from "./table.ts";

export interface CommandLine {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Held {
  child: ChildProcessWithoutNullStreams;
  group: ProcessGroup;
  /** Lets the program start. */
  release(): void;
  /** Closes every pipe. A program that was not released never starts. */
  close(): void;
}

/** When the parent dies, descriptor 3 closes, `read` fails and the program never runs. */
const GATE = 'read -r BATON_GATE <&3 && exec "$@" 3<&-';

export async function launch({ argv, cwd, env }: CommandLine, grants?: FileGrants): Promise<Held> {
  const [name, ...args] = argv;
  if (!name) throw new Error("The command is empty.");
  const cannot = (why: string) => new Error(`Cannot run "${name}": ${why}`);

  if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) throw cannot(`the folder ${cwd} does not exist.`);
  const isPath = name.includes("/");
  const program = findProgram(isPath ? resolve(cwd, name) : name, env);
  if (!program) {
    throw cannot(
      isPath ? "it was not found, or is not executable." : "it was not found. Install it, or add it to PATH.",
    );
  }
  // Some shells drop such a variable without a word.
  const odd = Object.keys(env).find((key) => !/^[A-Za-z_]\w*$/.test(key));
  if (odd !== undefined) throw cannot(`"${odd}" is not a variable name. Use letters, digits and underscores.`);
  // Node's own complaint would quote the value, which may be a secret.
  if ([...args, ...Object.values(env)].some((text) => text.includes("\0"))) {
    throw cannot("an argument or a variable holds a NUL character.");
  }

  try {
    const { child, token, spawned } = grants
      ? takeLauncher()
      : spawnMarked({ argv: ["/bin/sh", "-c", GATE, "sh", program, ...args], cwd, env });
    await spawned;
    const gate = child.stdio[3] as Duplex;
    if (grants) gate.write(ordersFor(grants, [program, ...args], cwd, { ...env, [MARK_VARIABLE]: token }));
    return {
      child,
      group: groupOf(child.pid as number, token),
      release() {
        gate.end(grants ? GO : "\n");
        if (grants) setImmediate(keepSpare);
      },
      close() {
        for (const pipe of child.stdio) pipe?.destroy();
      },
    };
  } catch (error) {
    throw cannot(codeOf(error) === "E2BIG" ? "its arguments are too long. Pass long text on stdin." : messageOf(error));
  }
}

interface Marked {
  child: ChildProcessWithoutNullStreams;
  token: string;
  spawned: Promise<unknown>;
}

function spawnMarked({ argv: [first = "", ...rest], cwd, env }: CommandLine): Marked {
  const token = randomUUID();
  const child = spawn(first, rest, {
    cwd,
    env: { ...env, [MARK_VARIABLE]: token },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  }) as ChildProcessWithoutNullStreams;
  // A program may leave its input unread. Its exit status says whether that matters.
  for (const pipe of child.stdio ?? []) pipe?.on("error", () => {});
  return { child, token, spawned: once(child, "spawn") };
}

/** Perl is slower to start than many programs, so the next launcher starts while one runs. It ends when Baton does. */
let spare: Marked | undefined;

const spawnLauncher = () => spawnMarked({ argv: launcherCommand(), cwd: "/", env: {} });
const handlesOf = ({ child }: Marked) => [child, ...((child.stdio ?? []) as unknown as Socket[])];

function keepSpare(): void {
  if (spare) return;
  spare = tried(spawnLauncher);
  spare?.spawned.catch(() => {});
  for (const handle of spare ? handlesOf(spare) : []) handle.unref();
}

function takeLauncher(): Marked {
  const isAlive = spare?.child.pid !== undefined && spare.child.exitCode === null && spare.child.signalCode === null;
  const taken = spare && isAlive ? spare : spawnLauncher();
  spare = undefined;
  for (const handle of handlesOf(taken)) handle.ref();
  return taken;
}
