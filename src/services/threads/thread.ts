/** Parsers that cannot give way to other work run in a thread. */
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { SECOND } from "../../base/clock.ts";
import { codeOf } from "../../base/errors.ts";
import { type Claim, FairQueue } from "../../base/fair-queue.ts";
import { LIMITS } from "../../base/limits.ts";
import { limited, type Timed } from "../tools/web/limits.ts";
import type { Job, Kind, Parsed } from "./worker.ts";

export const parsers = new FairQueue(LIMITS.parsersAtOnce);

export interface Parsing extends Timed {
  claim?: Claim;
}

/** A hostile page or PDF can keep a parser busy for minutes, so their threads are few and have a time limit. */
export async function parseUntrusted(job: Job<"page"> | Job<"PDF">, parsing: Parsing): Promise<string> {
  const { release } = await parsers.take(parsing.claim ?? { chat: "" }, parsing.signal);
  const parse = (signal: AbortSignal) => parseInThread<"page" | "PDF">(job, signal);
  return limited(LIMITS.parserSeconds * SECOND, parsing, parse).finally(release);
}

export async function parseInThread<K extends Kind>(job: Job<K>, signal?: AbortSignal): Promise<Parsed<K>> {
  const worker = startWorker(job);
  try {
    const [parsed] = await once(worker, "message", { signal });
    return parsed;
  } catch (error) {
    const exhausted = codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY" || error instanceof RangeError;
    throw exhausted ? new Error(`the ${job.kind} is too complex to read.`) : error;
  } finally {
    void worker.terminate();
  }
}

/** An error that comes after an abort has no other listener, and would end the process. */
export const startWorker = (job: Job<Kind>): Worker => newWorker(job).on("error", () => {});

function newWorker(job: Job<Kind>): Worker {
  const options = {
    workerData: job,
    execArgv: [],
    // What a parser prints does not belong in the log.
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: LIMITS.parserBytes / 2 ** 20 },
  };
  if (import.meta.url.endsWith(".js")) return new Worker(new URL("worker.js", import.meta.url), options);
  // Run from the sources, a thread does not inherit the TypeScript loader.
  const [here, entry] = [import.meta.url, new URL("worker.ts", import.meta.url)].map((url) => JSON.stringify(url));
  const load = `import("tsx/esm/api").then(({ tsImport }) => tsImport(${entry}, ${here}))`;
  return new Worker(load, { ...options, eval: true });
}
