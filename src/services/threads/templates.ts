/** Renders slow templates in a thread. The scope stays here, and the thread asks for each value that it reads. */
import { on } from "node:events";
import type { Worker } from "node:worker_threads";
import { SECOND } from "../../base/clock.ts";
import { codeOf } from "../../base/errors.ts";
import type { Json } from "../../base/json.ts";
import { Lanes } from "../../base/lanes.ts";
import { at } from "../../base/lists.ts";
import { TemplateError, UndefinedError, Withheld } from "../../workflow/template/errors.ts";
import type { Task } from "../../workflow/template/render.ts";
import { replaying } from "../../workflow/template/replay.ts";
import { pythonJson, sourceOf } from "../../workflow/template/values/json.ts";
import {
  asMapping,
  entry,
  type Mapping,
  namesIn,
  type Scope,
  type Value,
} from "../../workflow/template/values/value.ts";
import type { Packed, Question, Report } from "./template-worker.ts";
import { startWorker } from "./thread.ts";

/** Slow templates tend to come in a row, so the thread stays for this long. */
const IDLE_MS = 2 * SECOND;
const ERRORS = { TemplateError, UndefinedError, Withheld };

/** Runs code that renders templates, and holds the event loop only briefly. It may be run again, so it must be pure. */
export const rendering = <T>(pure: () => T): Promise<T> => replaying(pure, inThread);

const oneAtATime = new Lanes();
const inThread = (task: Task, scope: Scope) => oneAtATime.run("", () => carryOut(task, scope));

/** Counts the answers, so that the thread can sleep until the next. */
const answers = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

async function carryOut(task: Task, scope: Scope): Promise<Json> {
  const worker = idle?.worker ?? startWorker({ kind: "template", answers });
  clearTimeout(idle?.timer);
  idle = undefined;
  worker.ref();
  const report = await talkTo(worker, task, scope).catch((error: unknown) => {
    void worker.terminate();
    throw codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY"
      ? new TemplateError("the template needs too much memory")
      : error;
  });
  worker.unref();
  const retire = () => {
    idle = undefined;
    void worker.terminate();
  };
  idle = { worker, timer: setTimeout(retire, IDLE_MS).unref() };
  if ("result" in report) return report.result;
  throw new ERRORS[report.error](report.message);
}

async function talkTo(worker: Worker, task: Task, scope: Scope): Promise<Report> {
  const mappings: Mapping[] = [scope];
  worker.postMessage(task);
  for await (const [sent] of on(worker, "message")) {
    const message = sent as Question | Report | undefined;
    if (!message) continue;
    if (!("mapping" in message)) return message;
    worker.postMessage(await rendering(() => answer(message, mappings)));
    Atomics.add(answers, 0, 1);
    Atomics.notify(answers, 0);
  }
  throw new Error("The thread that renders templates has ended.");
}

function answer({ mapping, key }: Question, mappings: Mapping[]): Packed {
  try {
    const asked = at(mappings, mapping);
    return packed(key === undefined ? namesIn(asked) : entry(asked, key), mappings);
  } catch (error) {
    if (error instanceof Withheld) return { withheld: error.placeholder };
    throw error;
  }
}

/** A mapping may work its values out on demand, so the thread gets only its number. */
function packed(value: Value | undefined, mappings: Mapping[]): Packed {
  if (typeof value !== "object" || value === null) return value;
  const [json, mapping] = [sourceOf(value), asMapping(value)];
  if (json !== undefined) return { json };
  if (Array.isArray(value)) return value.map((item) => packed(item, mappings));
  return mapping ? { mapping: mappings.push(mapping) - 1 } : { json: pythonJson(value) };
}
