import { basename } from "node:path";
import { finished } from "node:stream/promises";
import { type Clock, inTime, SECOND } from "../../base/clock.ts";
import { type Decoded, decodeOutput } from "../../base/decode.ts";
import { LIMITS, megabytes } from "../../base/limits.ts";
import { at } from "../../base/lists.ts";
import type { ProcessGroup } from "../../machine/state.ts";
import { endOwnGroup } from "./group.ts";
import type { FileGrants } from "./landlock.ts";
import { type CommandLine, type Held, launch } from "./launch.ts";
import type { Peek, Tail } from "./live-output.ts";

export interface ProcessHooks {
  signal: AbortSignal;
  clock: Clock;
  /** The program starts only once this has resolved, and never if it rejects. */
  onSpawn(group: ProcessGroup): Promise<void>;
  /** Removes secrets from what an error quotes. */
  redact(text: string): string;
  /** Is given the means to read a `live` program's output so far, and returns what to call when the program has ended. */
  follow?(peek: Peek): () => void;
}

export interface ProcessOptions extends CommandLine {
  /** What errors call it. By default, the program. */
  name?: string;
  stdin?: string;
  timeoutMs: number;
  /** Its stdout lists names, in which nothing is a byte-order mark. */
  listing?: boolean;
  /** An operator may watch what it prints. */
  live?: boolean;
  /** Confines it. */
  grants?: FileGrants;
  /** Whether its stderr shows that it failed, although its status says that it did not. */
  failed?(stderr: string): boolean;
}

/** The program ran to its end, and reported a failure. */
export class ExitFailure extends Error {
  override name = "ExitFailure";
}

/** The program was stopped part-way, so what it had done by then is unknown. */
export class TimedOut extends Error {
  override name = "TimedOut";
}

/** The program was stopped part-way for printing more than a step's output may hold. */
export class TooMuchOutput extends Error {
  override name = "TooMuchOutput";
}

const TAIL_CHARS = 2000;
/** Far more than is shown, so that a secret which straddles the cut is still whole when it is looked for. */
const KEPT_BYTES = 128 * 1024;
const DRAIN_MS = 250;
/** A longer delay overflows Node's timers, which then fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Runs a program to its end and returns its stdout. When it is stopped (by the timeout, the signal or too much output),
 * all that it started has ended before this rejects. What a program leaves running when it exits by itself stays.
 */
export async function runProcess(options: ProcessOptions, hooks: ProcessHooks): Promise<Decoded> {
  const name = options.name ?? basename(options.argv[0] ?? "");
  const { child, stdout, stderr } = await runToEnd({ ...options, name }, hooks);
  if (child.exitCode === 0 && !options.failed?.(stderr)) return stdout;
  const exit = child.exitCode === 0 ? "reported a failure" : `exited with status ${child.exitCode}`;
  const ending = child.signalCode ? `was ended by ${child.signalCode}` : exit;
  const said = tail(hooks.redact(stderr)) || tail(hooks.redact(stdout.text));
  throw new ExitFailure(said ? `${name} ${ending}: ${said}` : `${name} ${ending}.`);
}

async function runToEnd(options: ProcessOptions, hooks: ProcessHooks) {
  const { signal, clock } = hooks;
  const { name } = options;
  signal.throwIfAborted();
  const { child, group, release, close } = await launch(options, options.grants);

  let stop: (reason: unknown) => void = () => {};
  const stopped = new Promise<never>((_, reject) => {
    stop = reject;
  });
  const abort = () => stop(signal.reason);
  signal.addEventListener("abort", abort);

  const stdout: Buffer[] = [];
  let stdoutBytes = 0;
  let stderr = Buffer.alloc(0);
  child.stdout.on("data", (chunk: Buffer) => {
    stdoutBytes += chunk.length;
    if (stdoutBytes <= LIMITS.outputBytes) stdout.push(chunk);
    else
      stop(new TooMuchOutput(`${name} printed more than ${megabytes(LIMITS.outputBytes)}. Write to a file instead.`));
  });
  child.stderr.on("data", (chunk: Buffer) => {
    stderr = Buffer.concat([stderr, chunk]).subarray(-KEPT_BYTES);
  });
  const exited = new Promise((resolve) => child.once("exit", resolve));
  const unfollow = options.live
    ? hooks.follow?.(() => ({ stdout: tailOf(stdout), stderr: tailOf([stderr]) }))
    : undefined;

  let cancelTimeout = () => {};
  try {
    signal.throwIfAborted();
    await Promise.race([stopped, hooks.onSpawn(group)]);
    signal.throwIfAborted();
    cancelTimeout = clock.after(Math.min(options.timeoutMs, LONGEST_TIMER_MS), () =>
      stop(new TimedOut(`${name} timed out after ${options.timeoutMs / SECOND} s.`)),
    );
    release();
    child.stdin.end(options.stdin);
    await Promise.race([stopped, exited]);
    cancelTimeout();
    await Promise.race([stopped, drained(child)]);
  } catch (error) {
    await endOwnGroup(group, { graceful: !(error instanceof TooMuchOutput) });
    throw error;
  } finally {
    cancelTimeout();
    unfollow?.();
    signal.removeEventListener("abort", abort);
    close();
  }
  const printed = Buffer.concat(stdout);
  const decoded = options.listing ? { note: "", text: printed.toString() } : await decodeOutput(printed);
  return { child, stdout: decoded, stderr: stderr.toString() };
}

/** Waits for the last of the output, but not for a background child that holds the pipes open. */
async function drained({ stdout, stderr }: Held["child"]): Promise<void> {
  const ended = Promise.allSettled([stdout, stderr].map((pipe) => finished(pipe, { writable: false })));
  // A busy event loop can reach the timer first. The immediate lets it read the pipes once more.
  if (!(await inTime(DRAIN_MS, ended))) await new Promise(setImmediate);
}

function tailOf(chunks: readonly Buffer[]): Tail {
  let [first, size] = [chunks.length, 0];
  while (first > 0 && size < KEPT_BYTES) size += at(chunks, --first).length;
  return { bytes: Buffer.concat(chunks.slice(first)).subarray(-KEPT_BYTES), cut: size >= KEPT_BYTES };
}

function tail(text: string): string {
  // The cut may fall inside a character.
  return text
    .slice(-TAIL_CHARS)
    .replace(/^[\uDC00-\uDFFF]/, "")
    .trim();
}
