/** The thread's side of `templates.ts`. */
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { Json } from "../../base/json.ts";
import { TemplateError, UndefinedError, Withheld } from "../../workflow/template/errors.ts";
import { renderTask, type Task } from "../../workflow/template/render.ts";
import { parseJson } from "../../workflow/template/values/json.ts";
import { LazyMapping, type Value } from "../../workflow/template/values/value.ts";

/** For one value of a mapping, or else for its keys. Mapping 0 is the scope. */
export interface Question {
  mapping: number;
  key?: string;
}

export type Packed =
  Exclude<Value, object> | undefined | Packed[] | { json: string } | { mapping: number } | { withheld: string };

export type Report = { result: Json } | { error: "TemplateError" | "UndefinedError" | "Withheld"; message: string };

export function serveTemplates(port: MessagePort, answers: Int32Array): void {
  /** Templates are rendered synchronously, so the thread sleeps until it has the answer. */
  function ask(question: Question): Packed {
    port.postMessage(question);
    // The wake-up for the last answer can come late, so only a message counts.
    while (true) {
      const before = Atomics.load(answers, 0);
      const received = receiveMessageOnPort(port);
      if (received) return received.message;
      Atomics.wait(answers, 0, before);
    }
  }

  function unpacked(packed: Packed): Value | undefined {
    if (typeof packed !== "object" || packed === null) return packed;
    if (Array.isArray(packed)) return packed.map((item) => unpacked(item) ?? null);
    if ("withheld" in packed) throw new Withheld(packed.withheld);
    return "json" in packed ? parseJson(packed.json) : remote(packed.mapping);
  }

  function remote(mapping: number): LazyMapping {
    const known = new Map<string | undefined, Value | undefined>();
    const get = (key?: string) => {
      if (!known.has(key)) known.set(key, unpacked(ask({ mapping, key })));
      return known.get(key);
    };
    return new LazyMapping({ get, keys: () => get() as string[] });
  }

  function reportOn(task: Task): Report {
    try {
      return { result: renderTask(task, remote(0)) };
    } catch (error) {
      if (error instanceof Withheld) return { error: "Withheld", message: error.placeholder };
      if (!(error instanceof TemplateError)) throw error;
      return { error: error instanceof UndefinedError ? "UndefinedError" : "TemplateError", message: error.message };
    }
  }

  port.on("message", (task: Task) => port.postMessage(reportOn(task)));
}
