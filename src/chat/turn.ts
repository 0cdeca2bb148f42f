import type { Clock } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import { isChinese, type Language } from "../base/language.ts";
import { LIMITS, megabytes } from "../base/limits.ts";
import { clip } from "../base/text.ts";
import type { Capabilities } from "../channel/adapter.ts";
import type { Block, Button, Card } from "../channel/card.ts";
import type { Click, InboundFile, Place, Receipt, Submit } from "../channel/inbound.ts";
import type { Incoming } from "../engine/attach.ts";
import type { Change, Engine } from "../engine/engine.ts";
import type { Launch, Launcher } from "../engine/launcher.ts";
import type { Blocked, Caller, Planner } from "../engine/planner.ts";
import { isAdmin } from "../machine/authority.ts";
import type { RunEvent } from "../machine/events.ts";
import type { Run } from "../machine/state.ts";
import type { Actor } from "../machine/wait.ts";
import type { Access } from "../services/access/access.ts";
import type { AccessSource } from "../services/access/source.ts";
import { capabilitiesOf } from "../services/platforms.ts";
import type { Catalog } from "../services/skills/catalog.ts";
import type { AdminEntry } from "../store/audit.ts";
import type { Post } from "../store/outbox.ts";
import type { Loaded } from "../store/runs.ts";
import type { Store, Write } from "../store/store.ts";
import type { Plan } from "../workflow/plan.ts";
import { blockedText } from "./cards/catalog.ts";
import { lines } from "./cards/text.ts";
import { RunView } from "./cards/view.ts";
import { type Words, words } from "./cards/words.ts";
import type { Assembled } from "./pieces.ts";

export interface TurnParts {
  store: Store;
  clock: Clock;
  access: AccessSource;
  engine: Engine;
  planner: Planner;
  launcher: Launcher;
  config: { language: Language };
  /** The bytes of a file that was sent in a chat. */
  download(chat: string, file: InboundFile, signal: AbortSignal): Promise<Buffer>;
}

export type Interaction = Assembled | Click | Submit;

/** Thrown by a handler that is about to do something slow. The event is stored, acknowledged, and handled again later. */
export class Deferral extends Error {
  override name = "Deferral";
  /** A chat's events in one lane are handled in their order, and hold up no other lane. */
  readonly lane: string;

  constructor(lane = "") {
    super("This is handled later.");
    this.lane = lane;
  }
}

class BadAttachment extends Error {
  readonly file: string;

  constructor(file: string, why: string) {
    super(why);
    this.file = file;
  }
}

/**
 * The handling of one inbound event. All that it does, marking the event as handled included, commits in one
 * transaction, so an event has its effect exactly once or not at all.
 */
export class Turn<Event extends Interaction = Interaction> implements Caller {
  readonly parts: TurnParts;
  readonly store: Store;
  readonly planner: Planner;
  readonly event: Event;
  readonly access: Access;
  readonly actor: Actor;
  readonly place: Place;
  readonly language: Language;
  readonly admitted: boolean;
  /** Set when the event has already been acknowledged, and there is time. It ends when Baton stops. */
  readonly deferred: AbortSignal | undefined;
  receipt: Receipt = {};
  #writes: Write[] = [];
  #committed = false;
  /** The run that it last loaded, which need not be loaded again to be sent an event. */
  #read: Loaded | undefined;
  #catalog: Promise<Catalog> | undefined;

  constructor(parts: TurnParts, access: Access, event: Event, deferred?: AbortSignal) {
    this.parts = parts;
    this.store = parts.store;
    this.planner = parts.planner;
    this.event = event;
    this.access = access;
    this.deferred = deferred;
    this.actor = access.actor(event.from);
    this.place = access.placeNow(event.place);
    this.admitted = access.admits(this.place.chat, event.from.id, event.direct);
    const chinese = (event.type === "message" && isChinese(event.text)) || event.locale?.toLowerCase().startsWith("zh");
    this.language = chinese ? "zh" : parts.config.language;
  }

  get chat(): string {
    return this.place.chat;
  }

  get say(): Words {
    return words[this.language];
  }

  get capabilities(): Capabilities {
    return capabilitiesOf(this.chat);
  }

  /** The skills of this chat, as they are now. */
  catalog(): Promise<Catalog> {
    this.#catalog ??= this.planner.catalog(this);
    return this.#catalog;
  }

  get now(): number {
    return this.parts.clock.now();
  }

  /** Whether the sender can be answered without the whole chat seeing it. */
  get private(): boolean {
    return this.event.type !== "message" || (this.event.takesNotice && !this.deferred);
  }

  /** A run as its own cards show it, in its own language. */
  view(of: { plan: Plan; run: Run }): RunView {
    return new RunView(of, this.access);
  }

  /** A run in the sender's language. */
  viewForSender(of: { plan: Plan; run: Run }): RunView {
    return new RunView(of, this.access, this.say);
  }

  write(...writes: Write[]): void {
    this.#writes.push(...writes);
  }

  /** Puts a change that the sender makes on the audit trail. */
  audit(entry: Omit<AdminEntry, "by">): void {
    this.write(this.store.audit.noted({ ...entry, by: this.actor }, this.now, this.chat));
  }

  /** Refuses a command that is for admins. */
  refuse(command: string): void {
    if (this.admitted) this.audit({ type: "refused", subject: command, detail: "admins_only" });
    this.tell(lines(this.say.refusal.adminsOnly));
  }

  /** Says something to the whole chat. */
  post(card: Card, to: Partial<Omit<Post, "card">> = {}): void {
    this.write(this.posted(card, to));
  }

  /** The same as a write, for what is to be said only if something else succeeds. */
  posted(card: Card, to: Partial<Omit<Post, "card">> = {}): Write {
    return this.store.outbox.enqueued(
      { place: this.place, rank: this.admitted || isAdmin(this.actor) ? undefined : "stranger", ...to, card },
      this.now,
    );
  }

  /** Says something to the sender: privately where the platform can, and otherwise in the chat. */
  tell(body: Block[], buttons?: Button[]): void {
    const { notice } = this.receipt;
    if (this.private) this.receipt = { ...this.receipt, notice: { body: [...(notice?.body ?? []), ...body], buttons } };
    else this.post({ body, buttons });
  }

  /** Tells the sender that their act was carried out. */
  acknowledge(body: Block[]): void {
    this.tell(body);
    if (this.private) this.receipt.done = true;
  }

  async load(runId: string): Promise<Loaded | undefined> {
    this.#read = await this.parts.engine.load(runId);
    return this.#read;
  }

  /** Applies an event to a run, and ends the turn. `then` may add to it, and is called again after a lost race. */
  async send(runId: string, event: RunEvent, then: (change: Change) => void): Promise<void> {
    const [writes, receipt] = [this.#writes, this.receipt];
    const extraWrites = (each: Change) => {
      [this.#writes, this.receipt] = [[...writes], receipt];
      then(each);
      return this.#all();
    };
    const read = this.#read?.run.id === runId ? this.#read : undefined;
    const change = await this.parts.engine.send(runId, event, extraWrites, read);
    this.#committed = change !== undefined;
  }

  /** Starts a run, and ends the turn. If it cannot, the sender is told why. The message's files come along by default. */
  async start(launch: Omit<Launch, "caller" | "place" | "language">): Promise<Blocked | undefined> {
    if (this.event.type === "message" && !launch.files && this.event.files.length > LIMITS.filesPerMessage)
      return void this.tell(lines(this.say.launch.tooManyFiles(LIMITS.filesPerMessage)));
    try {
      const started = await this.parts.launcher.start({
        ...launch,
        ...{ caller: this, place: this.place, language: this.language, install: true },
        files: launch.files ?? this.#attachments(),
        extraWrites: (run) => [...this.#all(), ...(launch.extraWrites?.(run) ?? [])],
      });
      this.#committed = !("code" in started);
      if (!("code" in started)) return undefined;
      this.tell(blockedText(this.say, started));
      return started;
    } catch (error) {
      if (!(error instanceof BadAttachment)) throw error;
      this.deferred?.throwIfAborted();
      this.tell(lines(this.say.launch.badFile(clip(error.file, 100), error.message)));
      return undefined;
    }
  }

  /** What the platform already says is too much is refused before any download. */
  #attachments(): Incoming[] {
    const files = this.event.type === "message" ? this.event.files : [];
    const large = files.find(({ size }) => (size ?? 0) > LIMITS.fileBytes);
    return files.map((file) => ({
      name: file.name,
      read: async () => {
        if (large) throw new BadAttachment(large.name, this.say.launch.tooLarge(megabytes(LIMITS.fileBytes)));
        if (!this.deferred) throw new Deferral();
        return this.parts.download(this.chat, file, this.deferred).catch((error: unknown) => {
          throw new BadAttachment(file.name, messageOf(error));
        });
      },
    }));
  }

  /** A stranger's turn that has changed nothing leaves no trace, so strangers cannot fill the database. */
  async finish(last: Write[] = []): Promise<void> {
    const changed = this.#writes.length + last.length > 0 || this.deferred !== undefined || "pieces" in this.event;
    // Slack delivers a mention twice, and its answer should come once.
    const answered = this.admitted && this.event.type === "message" && this.receipt.notice !== undefined;
    if (!this.#committed && (changed || answered)) await this.store.commit([...this.#all(), ...last], changed);
    this.#committed = true;
  }

  #all(): Write[] {
    const { inbox } = this.store;
    const { key } = this.event;
    const pieces = (this.event.type === "message" && this.event.pieces) || [];
    const own = this.deferred ? inbox.finished(key) : inbox.handled(key, this.now);
    return [own, ...pieces.map((piece) => inbox.finished(piece)), ...this.#writes];
  }
}
