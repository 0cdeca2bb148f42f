import PQueue from "p-queue";
import { type Clock, SECOND } from "../../base/clock.ts";
import type { Log } from "../../base/log.ts";
import type { Adapter, Capabilities } from "../../channel/adapter.ts";
import { platformOf } from "../../channel/inbound.ts";
import type { Store } from "../../store/store.ts";
import type { Rush } from "../rush.ts";
import { Lane, type LaneParts } from "./lane.ts";
import { Pacer } from "./pacer.ts";

const PAUSE_AFTER_ERROR = 2 * SECOND;
/** More chats than a platform lets a bot write to in a second. */
const CROWD = 50;
/** To one platform. More would each open a connection, and let some chats' edits overtake others' results. */
const CALLS_AT_ONCE = 100;
/** A call that takes longer no longer counts, so that slow chats hold up no other. */
const SLOW_CALL = SECOND;

/** Whether a chat is this process's to deliver to just now. Each chat has one such process, which keeps its order and pace. */
export type Serves = (chat: string) => boolean;

interface Channel {
  adapter: Adapter;
  pacer: Pacer;
  serves: Serves;
  calls: PQueue;
}

interface Busy {
  done: Promise<void>;
  /** The call under way. */
  step: Promise<unknown>;
  woken: boolean;
  /** Ends the lane's pause, if it is in one. */
  interrupt?(): void;
}

export interface OutboxParts extends Pick<LaneParts, "moved"> {
  store: Store;
  clock: Clock;
  log: Log;
  rush: Rush;
  counted(channel: string, outcome: string): void;
}

/** Delivers what the store's outbox holds. Each chat has its own lane, so a dead or throttled one holds up no other. */
export class Outbox {
  readonly #parts: OutboxParts;
  readonly #channels = new Map<string, Channel>();
  readonly #lanes = new Map<string, Busy>();
  #stopped = false;

  constructor(parts: OutboxParts) {
    this.#parts = parts;
    parts.store.onWake((wake) => wake.topic === "outbox" && this.#wake(wake.chat));
  }

  /** Starts delivering to those chats of a platform that this process `serves`. */
  async serve(adapter: Adapter, capabilities: Capabilities, serves: Serves = () => true): Promise<void> {
    const [pacer, calls] = [new Pacer(capabilities, this.#parts.clock), new PQueue({ concurrency: CALLS_AT_ONCE })];
    this.#channels.set(adapter.name, { adapter, pacer, calls, serves });
    await this.scan();
  }

  /** Looks for posts that this process did not queue itself. */
  async scan(): Promise<void> {
    if (this.#channels.size > 0) for (const chat of await this.#parts.store.outbox.chats()) this.#wake(chat);
  }

  /** Resolves once the call under way to a chat, if any, is on record. A quick reply can arrive before that. */
  async recorded(chat: string): Promise<void> {
    await this.#lanes.get(chat)?.step;
  }

  async idle(): Promise<void> {
    while (this.#lanes.size > 0) await Promise.all([...this.#lanes.values()].map(({ done }) => done));
  }

  /** Goes on for up to `graceMs`, then only lets the calls under way return. What is left stays queued for the next start. */
  async stop(graceMs: number): Promise<void> {
    let cancel = () => {};
    const deadline = new Promise<void>((resolve) => {
      cancel = this.#parts.clock.after(graceMs, resolve);
    });
    if (graceMs > 0) await Promise.race([this.idle(), deadline]);
    this.#stopped = true;
    for (const lane of this.#lanes.values()) lane.interrupt?.();
    cancel();
    // A real timer: this bounds the wait for a network call, whatever the injected clock does.
    await Promise.race([this.idle(), new Promise((resolve) => setTimeout(resolve, SECOND).unref())]);
  }

  #wake(chat: string): void {
    const channel = this.#channels.get(platformOf(chat));
    if (this.#stopped || !channel?.serves(chat)) return;
    const known = this.#lanes.get(chat);
    if (known) {
      known.woken = true;
      known.interrupt?.();
      return;
    }
    const counted = (outcome: string) => this.#parts.counted(channel.adapter.name, outcome);
    const busy: Busy = { woken: false, done: Promise.resolve(), step: Promise.resolve() };
    this.#lanes.set(chat, busy);
    busy.done = this.#drain(chat, new Lane(chat, { ...this.#parts, ...channel, counted }), busy, channel);
  }

  async #drain(chat: string, lane: Lane, busy: Busy, { serves, calls }: Channel): Promise<void> {
    const { clock, log, rush } = this.#parts;
    await rush.over;
    while (true) {
      const release = await new Promise<() => void>((taken) => void calls.add(() => new Promise<void>(taken)));
      if (this.#stopped || !serves(chat)) {
        release();
        break;
      }
      busy.woken = false;
      const cancel = clock.after(SLOW_CALL, release);
      const step = lane.step(this.#lanes.size > CROWD).catch((err: unknown) => {
        log.error({ err, chat }, "The outbox could not be worked on");
        return PAUSE_AFTER_ERROR;
      });
      busy.step = step;
      const wait = await step;
      cancel();
      release();
      if (busy.woken || wait === 0 || this.#stopped) continue;
      if (wait === undefined) break;
      await new Promise<void>((resolve) => {
        const cancel = clock.after(wait, resolve);
        busy.interrupt = () => {
          cancel();
          resolve();
        };
      });
    }
    this.#lanes.delete(chat);
  }
}
