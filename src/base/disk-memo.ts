import { statSync } from "node:fs";
import { tried } from "./errors.ts";

/** A second change within one tick of the kernel's clock may leave a file's time as it was. */
const SETTLED_MS = 20;

const changedAt = (path: string) => tried(() => statSync(path, { throwIfNoEntry: false })?.ctimeMs) ?? 0;

/** Keeps what was worked out from some files and folders, for as long as none of them changes. */
export class DiskMemo<Value> {
  readonly #kept = new Map<string, { value: Value; times: [path: string, at: number][] }>();
  readonly #most: number;

  constructor(most = 200) {
    this.#most = most;
  }

  get(key: string, compute: () => { value: Value; from: Iterable<string> }): Value {
    const known = this.#kept.get(key);
    if (known?.times.every(([path, at]) => changedAt(path) === at)) return known.value;
    const began = Date.now();
    const { value, from } = compute();
    const times = [...from].map((path): [string, number] => [path, changedAt(path)]);
    if (this.#kept.size >= this.#most) this.#kept.clear();
    if (times.every(([, at]) => at < began - SETTLED_MS)) this.#kept.set(key, { value, times });
    else this.#kept.delete(key);
    return value;
  }
}
