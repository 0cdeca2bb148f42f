/** A message that is no command and no answer: it starts a turn of conversation, or triggers a workflow. */

import { MINUTE, SECOND, sleep } from "../../base/clock.ts";
import { newRunId } from "../../base/hash.ts";
import { unique } from "../../base/lists.ts";
import { withoutQuoted } from "../../base/quoted.ts";
import type { Typed } from "../../channel/inbound.ts";
import { lines, nameOf } from "../../chat/cards/text.ts";
import { launchByName } from "../../chat/launch.ts";
import { withQuotes } from "../../chat/quotes.ts";
import { Deferral, type Turn } from "../../chat/turn.ts";
import type { Talk } from "../../machine/state.ts";
import type { HistoryItem } from "../../store/history-item.ts";
import type { Skill } from "../../workflow/skill/skill.ts";
import type { ConversationParts } from "./context.ts";
import { isTalkedTo, laneOf, recorder, withAttachments } from "./exchanges.ts";
import { asksForSkills, callsOff, isAllOwn, onlyMentions, ownWords, triggered } from "./triggers.ts";

/** How long a triggered workflow stays in the model's mind. */
const STICKY = { turns: 3, ms: 30 * MINUTE };
const MOST_HINTS = 3;

export const canTalk = ({ planner, config }: ConversationParts) =>
  planner.system.hasModel && config.conversation.enabled;

export async function onMessage(turn: Turn<Typed>, parts: ConversationParts): Promise<boolean> {
  const { text, replyTo, files, enclosures = [], casual, anonymous } = turn.event;
  if ((casual && !(await isTalkedTo(turn))) || (await trigger(turn))) return true;
  if (!canTalk(parts) || (text === "" && !replyTo && files.length + enclosures.length === 0)) return false;
  if (anonymous) turn.tell(lines(turn.say.refusal.anonymous));
  else await talk(turn, text, parts);
  return true;
}

const wishOf = ({ event }: Turn<Typed>) => (event.borrowed ? "" : ownWords(event.text));

/** Starts the workflow that the message triggers, and returns whether there was one. */
async function trigger(turn: Turn<Typed>): Promise<boolean> {
  const { planner } = turn;
  if (!planner.autoTrigger || turn.event.anonymous) return false;
  const skill = triggered(wishOf(turn), planner.offered(await planner.recentCatalog(turn), turn));
  if (!skill) return false;
  await inOrder(turn);
  const request = withQuotes(turn, turn.event.text);
  const exchange: HistoryItem[] = [
    { role: "user", text: spoken(turn, request) },
    { role: "assistant", text: `(This was passed to the workflow ${skill.name}, which reports to the chat itself.)` },
  ];
  turn.write(...(await recorder(turn))(newRunId(), exchange, skill.name));
  await launchByName(turn, skill.name, request);
  return true;
}

export async function talk(turn: Turn<Typed>, own: string, parts: ConversationParts, skill?: Skill): Promise<void> {
  if (await turnedAway(turn, parts)) return;
  await inOrder(turn);
  // The turn before may have met the limit.
  if (await turnedAway(turn, parts)) return;
  // All of a thread replies to its first message, which the model needs to be told only once.
  const told = turn.event.replyTo?.messageId === turn.place.thread && (await isTalkedTo(turn));
  const request = withQuotes(turn, own, told ? "none" : "all");
  const said: Talk = {
    message: spoken(turn, own === "" ? `(no words)\n\n${request}`.trim() : request),
    direct: turn.event.direct || undefined,
    skill: skill?.name,
    workflows: turn.planner.autoTrigger && !skill ? await workflowsMeant(turn) : undefined,
  };
  const record = await recorder(turn);
  await turn.start({
    subject: { kind: "conversation", talk: said },
    request,
    extraWrites: (run) => record(run.id, [{ role: "user", text: withAttachments(said.message, run) }]),
  });
}

/**
 * One card asks for the top-up, and says that messages are not taken up meanwhile. Held, they would all be answered at
 * once, long after they were asked. So the chat is told nothing more, and the sender only where that can be private.
 */
async function turnedAway(turn: Turn, { store, config: { budgets } }: ConversationParts): Promise<boolean> {
  if (budgets.per_day_usd === undefined) return false;
  const { day, dayRaisedTo } = await store.spend.standing("", turn.now);
  if (day < Math.max(budgets.per_day_usd, dayRaisedTo ?? 0)) return false;
  if ((await store.waits.heldByDayBudget(turn.chat)).length === 0) return false;
  if (turn.private) turn.tell(lines(turn.say.talk.daySpent));
  return true;
}

/**
 * Waits for the turn before it in the same place, in a lane of its own, so that it holds up no command or button.
 * A turn that waits for a person has ended, for this purpose: the chat goes on meanwhile.
 */
async function inOrder({ parts, place, deferred: signal }: Turn): Promise<void> {
  if (!signal) throw new Deferral(laneOf(place));
  const { store, engine, clock } = parts;
  for (;;) {
    const ended = new AbortController();
    const unwatch = engine.watch(({ run }) => {
      if (run.status !== "running" && run.origin.place.chat === place.chat) ended.abort();
    });
    const stop = () => ended.abort();
    const unhear = store.onWake(({ topic }) => topic === "run" && stop());
    signal.addEventListener("abort", stop);
    try {
      signal.throwIfAborted();
      if (!(await store.runs.isTalking(place))) return;
      // The timer covers a turn in another process.
      await sleep(clock, SECOND, ended.signal).catch(() => {});
    } finally {
      unwatch();
      unhear();
      signal.removeEventListener("abort", stop);
    }
  }
}

const spoken = ({ event, actor }: Turn<Typed>, words: string) => (event.direct ? words : `${nameOf(actor)}: ${words}`);

/** The workflows that the sender's own words point to: one triggered a moment ago, and those that a search finds. */
async function workflowsMeant(turn: Turn<Typed>): Promise<string[]> {
  const { planner, store } = turn;
  const own = wishOf(turn);
  if (turn.event.borrowed || !isAllOwn(turn.event.text) || callsOff(own) || asksForSkills(own)) return [];
  const recent = await store.exchanges.of(turn.place, STICKY.turns);
  const position = recent.findLastIndex(({ matched }) => matched !== null);
  const calledOff = recent.slice(position + 1).some(({ turns }) => callsOff(withoutQuoted(turns[0]?.text ?? "")));
  const { matched, at = 0 } = recent[position] ?? {};
  const sticky = matched && !calledOff && turn.now - at < STICKY.ms ? [matched] : [];
  const catalog = await (await planner.recentCatalog(turn)).ofWorkflows.learn(store.uses);
  const found = (await catalog.search(own, MOST_HINTS)).map(({ name }) => name);
  return unique([...sticky, ...found]).filter((name) => !onlyMentions(own, catalog.get(name) ?? { triggers: [] }));
}
