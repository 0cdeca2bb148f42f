/** The one turn loop. Every channel's events come in here, and none is acknowledged before it is stored. */

import { SECOND, sleep } from "../base/clock.ts";
import { Lanes } from "../base/lanes.ts";
import type { Log } from "../base/log.ts";
import type { Host } from "../channel/adapter.ts";
import type { CommandSpec } from "../channel/command.ts";
import { type Inbound, type Joined, type Moved, platformOf, type Receipt, type Typed } from "../channel/inbound.ts";
import { isOperator } from "../channel/operators.ts";
import { isAdmin } from "../machine/authority.ts";
import { Conflict, StoreError } from "../store/errors.ts";
import { INBOX_GUARD } from "../store/inbox.ts";
import { isMeta } from "../workflow/skill/skill.ts";
import { lines } from "./cards/text.ts";
import { words } from "./cards/words.ts";
import type { Outbox, Serves } from "./delivery/outbox.ts";
import type { Flood } from "./flood.ts";
import { askAgain, followMove, type MoveParts } from "./move.ts";
import { type Assembled, holdsPieces, Pieces, piecesLane } from "./pieces.ts";
import type { Dispatcher } from "./route.ts";
import type { Rush } from "./rush.ts";
import { Deferral, type Interaction, Turn, type TurnParts } from "./turn.ts";

const PAUSE_WHILE_UNWRITABLE = 5 * SECOND;
const MOST_COMPLETIONS = 25;

export interface LoopParts extends TurnParts, MoveParts {
  log: Log;
  outbox: Outbox;
  rush: Rush;
  dispatcher: { commands: readonly CommandSpec[]; route: Dispatcher<never>["route"] };
}

export class TurnLoop implements Host {
  readonly commands: Host["commands"];
  readonly log: Host["log"];
  /** Events handled, by platform, for metrics. */
  readonly received = new Map<string, number>();
  readonly #parts: LoopParts;
  readonly #flood: Flood;
  readonly #pieces: Pieces;
  /** Keeps two deliveries of one event from being handled at once. */
  readonly #byKey = new Lanes();
  /** Slow events keep their order within a chat, and hold up nothing else. */
  readonly #slow = new Lanes();
  readonly #inHand = new Set<string>();
  readonly #stopping = new AbortController();

  constructor(parts: LoopParts, flood: Flood) {
    this.#parts = parts;
    this.commands = parts.dispatcher.commands;
    this.#flood = flood;
    this.#pieces = new Pieces(parts);
    this.log = parts.log;
  }

  receive(event: Inbound): Promise<Receipt> {
    if (event.type === "message" && !event.addressed && !event.piece) return Promise.resolve({});
    const receipt = this.#byKey.run(event.key, async () => {
      try {
        const piece = event.type === "message" && (await this.#isPiece(event));
        if (event.type === "message" && !event.addressed && !piece) return {};
        if (await this.#parts.store.inbox.has(event.key)) return {};
        const platform = platformOf(event.place.chat);
        this.received.set(platform, (this.received.get(platform) ?? 0) + 1);
        if (piece) return await this.#defer(event, piecesLane(event));
        return event.type === "joined" || event.type === "moved" ? await this.#onNews(event) : await this.#onAct(event);
      } catch (error) {
        if (error instanceof Conflict && error.write === INBOX_GUARD) return {};
        this.log.error({ err: error }, "An event could not be stored, so it was not acknowledged");
        throw error;
      }
    });
    return event.type === "click" || event.type === "submit" ? this.#parts.rush.during(receipt) : receipt;
  }

  async complete({ place, person, direct, typed, plain }: Parameters<Host["complete"]>[0]): Promise<string[]> {
    const { planner } = this.#parts;
    const access = await this.#parts.access.current();
    if (!access.admits(place.chat, person, direct)) return [];
    const caller = { access, actor: access.actor(access.person(person)), chat: place.chat };
    const catalog = await planner.recentCatalog(caller);
    const offered = plain ? catalog.listed().filter((skill) => !isMeta(skill)) : planner.offered(catalog, caller);
    return offered
      .map(({ name }) => name)
      .filter((name) => name.toLowerCase().includes(typed.trim().toLowerCase()))
      .slice(0, MOST_COMPLETIONS);
  }

  /** Takes up the events that are acknowledged and not yet handled: from before a restart, or from another gateway. */
  async resume(serves: Serves): Promise<void> {
    for (const { event, lane } of await this.#parts.store.inbox.pending())
      if (serves(event.place.chat)) this.#later(event, lane);
  }

  async idle(): Promise<void> {
    await this.#byKey.idle();
    await this.#slow.idle();
  }

  /** Slow events that are cut off stay stored. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.idle();
  }

  /** A stranger's pieces are not kept, except where a run waits for an answer or a vote. */
  async #isPiece(event: Typed): Promise<boolean> {
    if (!(await this.#pieces.takes(event))) return false;
    const access = await this.#parts.access.current();
    const chat = access.current(event.place.chat);
    if (access.admits(chat, event.from.id, event.direct) || isAdmin(access.actor(event.from))) return true;
    return (await this.#parts.store.waits.askingIn(chat, 1)).length > 0;
  }

  /** Stores a message so that it can be acknowledged, and handles it afterwards. */
  async #defer({ pieces = [], ...event }: Assembled, lane: string): Promise<Receipt> {
    const { store, clock } = this.#parts;
    const joined = pieces.map((key) => store.inbox.finished(key));
    await store.commit([store.inbox.deferred(event, lane, clock.now()), ...joined], true);
    // Among several gateways, the one that leads takes them all, in the order in which they were stored.
    if (!store.queue) this.#later(event, lane);
    return {};
  }

  /** Handles the act that the oldest pieces in a lane make up. An earlier call may have taken them all. */
  async #onPieces(lane: string, signal: AbortSignal): Promise<void> {
    const { store } = this.#parts;
    const event = await this.#pieces.next(lane, signal);
    if (event?.addressed) await this.#onAct(event);
    else if (event) await store.commit(event.pieces?.map((key) => store.inbox.finished(key)) ?? [], false);
  }

  async #onAct(event: Interaction): Promise<Receipt> {
    const { store, clock } = this.#parts;
    const verdict = isOperator(event.from.id) ? "pass" : this.#flood.admit(event, clock.now());
    if (verdict !== "pass") {
      const turn = new Turn(this.#parts, await this.#parts.access.current(), event);
      if (turn.private || (verdict === "warn" && turn.admitted)) turn.tell(lines(turn.say.refusal.flood));
      await turn.finish();
      return turn.receipt;
    }
    const access = await this.#parts.access.current();
    const { chat } = event.place;
    if (event.direct && !access.serves(chat) && access.admits(chat, event.from.id, true))
      await store.commit([store.access.directChatSeen(chat, event.from.id)], false);
    try {
      return await this.#handle(event);
    } catch (error) {
      if (!(error instanceof Deferral) || event.type !== "message") throw error;
      return this.#defer(event, error.lane);
    }
  }

  async #handle(event: Interaction, deferred?: AbortSignal): Promise<Receipt> {
    const begin = async () => new Turn(this.#parts, await this.#parts.access.current(), event, deferred);
    try {
      const turn = await begin();
      await this.#parts.dispatcher.route(turn, (messageId) => this.#promptOf(turn.chat, messageId));
      await turn.finish();
      return turn.receipt;
    } catch (error) {
      const duplicate = error instanceof Conflict && error.write === INBOX_GUARD;
      if (error instanceof Deferral || error instanceof StoreError || duplicate || deferred?.aborted) throw error;
      // A fault of ours must not leave the event to be delivered again and again.
      this.log.error({ err: error }, "An event could not be handled");
      const turn = await begin();
      if (turn.admitted) turn.tell(lines(turn.say.refusal.broke));
      await turn.finish();
      return turn.receipt;
    }
  }

  async #promptOf(chat: string, messageId: string): Promise<string | undefined> {
    const look = () => this.#parts.store.outbox.promptOf(chat, messageId);
    return (await look()) ?? this.#parts.outbox.recorded(chat).then(look);
  }

  #later(event: Typed, lane: string): void {
    const { signal } = this.#stopping;
    if (this.#inHand.has(event.key)) return;
    this.#inHand.add(event.key);
    const handle = async () => {
      while (!signal.aborted) {
        try {
          await (holdsPieces(lane) ? this.#onPieces(lane, signal) : this.#handle(event, signal));
          return;
        } catch (error) {
          if (!(error instanceof StoreError)) return;
          await sleep(this.#parts.clock, PAUSE_WHILE_UNWRITABLE, signal).catch(() => {});
        }
      }
    };
    void this.#slow.run(`${event.place.chat} ${lane}`, handle).then(() => this.#inHand.delete(event.key));
  }

  async #onNews(event: Joined | Moved): Promise<Receipt> {
    const { store, clock, config } = this.#parts;
    const handled = store.inbox.handled(event.key, clock.now());
    if (event.type === "moved") await followMove(this.#parts, event.place.chat, event.to, [handled]);
    else {
      const say = words[event.locale?.toLowerCase().startsWith("zh") ? "zh" : config.language];
      const card = { body: lines(say.admin.joined(event.command)) };
      // What was asked here before the bot was let in has not arrived.
      const questions = await askAgain(this.#parts, event.place.chat);
      await store.commit(
        [handled, store.outbox.enqueued({ place: event.place, card }, clock.now()), ...questions],
        true,
      );
    }
    return {};
  }
}
