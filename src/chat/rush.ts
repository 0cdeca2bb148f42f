/** Lets what is sent wait for a rush of clicks to be answered, since a platform gives each only three seconds. */
import { performance } from "node:perf_hooks";
import { setTimeout as pause } from "node:timers/promises";

// Real time: this orders work, whatever the injected clock does.
const LOOK_EVERY_MS = 10;
const LONGEST_MS = 2000;
/** A rush comes in batches. The more clicks it has had, the longer the gap that may lie before the next. */
const MOST_QUIET_MS = 50;

/** The time for which this process has had nothing to do. */
const idleMs = () => performance.eventLoopUtilization().idle;

export class Rush {
  #inHand = 0;
  #clicks = 0;
  #idleAtLast = 0;
  #over: Promise<void> | undefined;

  during<T>(click: Promise<T>): Promise<T> {
    this.#over ??= this.#wait();
    this.#inHand += 1;
    this.#clicks += 1;
    return click.finally(() => {
      this.#inHand -= 1;
      this.#idleAtLast = idleMs();
    });
  }

  /** Resolves once the process has been idle for a moment since the last click, or after two seconds. */
  get over(): Promise<void> | undefined {
    return this.#over;
  }

  async #wait(): Promise<void> {
    const until = performance.now() + LONGEST_MS;
    const isOn = () => this.#inHand > 0 || idleMs() - this.#idleAtLast < Math.min(this.#clicks, MOST_QUIET_MS);
    do await pause(LOOK_EVERY_MS);
    while (isOn() && performance.now() < until);
    [this.#over, this.#clicks] = [undefined, 0];
  }
}
