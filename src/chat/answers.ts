/** Answers to forms: buttons, typed replies and modals all become the same moves. */

import { at } from "../base/lists.ts";
import { matcherOf } from "../base/typing.ts";
import type { Typed } from "../channel/inbound.ts";
import type { Change } from "../engine/engine.ts";
import { claimOf } from "../engine/job.ts";
import { refusalFor } from "../machine/authority.ts";
import { pathAt, stepAt } from "../machine/instances.ts";
import type { WaitOf } from "../machine/wait.ts";
import { type MeterParts, meterFor } from "../services/models/meter.ts";
import type { Models } from "../services/models/model.ts";
import type { Loaded } from "../store/runs.ts";
import { extractAnswers } from "../workflow/form/extract.ts";
import { type Field, type Given, isMultiple, readValue, typeOf } from "../workflow/form/field.ts";
import { namedEntries, readReply, wholeReply } from "../workflow/form/reply.ts";
import { fieldsOn, type Move, offeredValue, tickedIn } from "../workflow/form/sheet.ts";
import type { Form } from "../workflow/vocabulary.ts";
import type { ActionOf } from "./cards/actions.ts";
import { errorLines, errorText, fillInButton } from "./cards/form.ts";
import { formModal, submittedEntries } from "./cards/modal.ts";
import { lines } from "./cards/text.ts";
import { decide } from "./decisions.ts";
import { declineUnusable } from "./quotes.ts";
import { Deferral, type Turn } from "./turn.ts";
import { findWait, refuseStale } from "./visibility.ts";

type FormAction = ActionOf<"fill" | "pick" | "unpick" | "picked" | "use" | "skip" | "back" | "more" | "quit">;
type Asked = Loaded & { wait: WaitOf<"form">; form: Form; field: Field };
type Answer = Move | { kind: "cancel" };

/** A form may have a model read a freely worded reply. */
export type AnswerParts = MeterParts & { models: Models };

const MOST_FORMS = 50;
const NOTHING: Move = { kind: "fill", entries: [], whole: false };

const cancels = ({ cancelWords }: Form, text: string) => matcherOf(cancelWords)(text).length > 0;

export async function onFormAction(turn: Turn, action: FormAction, parts: AnswerParts): Promise<void> {
  const found = await findWait(turn, action);
  const step = found && stepAt(found.run, found.wait.step);
  if (found?.wait.kind !== "form" || step?.kind !== "user_input") return refuseStale(turn);
  const { run, wait } = found;
  const { event } = turn;
  const asked: Asked = { ...found, wait, form: step.form, field: at(fieldsOn(wait.sheet, wait.sheet.page), 0) };
  const send = (move: Answer, question: number | undefined) =>
    decide(turn, run.id, { type: "answer", wait: wait.number, by: turn.actor, turn: question, move }, (change) => {
      if (event.type === "submit") reportErrors(turn, change, wait.number);
    });

  if (action.verb === "quit") return send({ kind: "cancel" }, undefined);
  // A reply that names its fields means the same under any question.
  const named = event.type === "message" && namedEntries(wait.sheet.fields, event.text) !== undefined;
  const question = named ? undefined : action.turn;
  // The state machine words the refusal and puts it on record. No model is paid to read such a reply.
  if (refusalFor(run, wait, turn.actor) || (question ?? wait.sheet.turn) !== wait.sheet.turn)
    return send(NOTHING, question);

  if (event.type === "message" && event.files.length + (event.enclosures?.length ?? 0) > 0)
    return turn.tell(lines(turn.say.form.noFiles));
  // Under a modal's card people also just talk, so there only a reply that names its fields is an answer.
  const chatter = event.type === "message" && !named && at(wait.sheet.pages, wait.sheet.page).modal && event.casual;
  if (chatter && !cancels(asked.form, event.text)) return;
  if (event.type === "message") {
    const answer = await typedAnswer(turn, asked, event.text, parts);
    declineUnusable(turn, "none");
    return send(answer, question);
  }
  if (event.type === "submit")
    return send({ kind: "fill", entries: submittedEntries(wait.sheet, event.values), whole: false }, question);
  if (action.verb === "fill" && turn.capabilities.modal) {
    turn.receipt = { modal: formModal(turn.view(found), wait) };
    return;
  }
  const move = pressedAnswer(asked, action);
  return move ? send(move, question) : refuseStale(turn);
}

/** Inside a thread nobody can reply to one message, so there a mention that names a form's fields answers that form. */
export async function formNamed(turn: Turn<Typed>): Promise<FormAction | undefined> {
  const { store, parts, place, event, actor } = turn;
  if (!turn.capabilities.mentionInThreads || place.thread === undefined || event.casual || !turn.admitted)
    return undefined;
  const found: FormAction[] = [];
  for (const id of await store.waits.askingIn(place.chat, MOST_FORMS)) {
    const loaded = await parts.engine.load(id);
    for (const wait of loaded?.run.waits ?? []) {
      const mine = loaded && wait.place.thread === place.thread && !refusalFor(loaded.run, wait, actor);
      if (mine && wait.kind === "form" && namedEntries(wait.sheet.fields, event.text))
        found.push({ verb: "fill", run: id, wait: wait.number, turn: wait.sheet.turn });
    }
  }
  return found.length === 1 ? found[0] : undefined;
}

function pressedAnswer({ wait, field }: Asked, action: FormAction): Move | undefined {
  const choices = typeOf(field).choices(field);
  const fill = (text: Given | undefined): Move | undefined =>
    text === undefined ? undefined : { kind: "fill", entries: [[field.name, text]], whole: false };
  switch (action.verb) {
    case "pick":
    case "unpick": {
      const choice = choices[action.choice];
      const on = action.verb === "pick";
      if (choice !== undefined && isMultiple(field)) return { kind: "tick", choice, on };
      return on ? fill(choice) : undefined;
    }
    case "picked":
      return fill(tickedIn(wait.sheet, field));
    case "use":
      return fill(offeredValue(wait.sheet, field));
    case "skip":
      return fill("");
    case "more":
      return action.offset < choices.length ? { kind: "scroll", offset: action.offset } : undefined;
    case "back":
      return { kind: "back" };
    default:
      return undefined;
  }
}

async function typedAnswer(turn: Turn, asked: Asked, text: string, parts: AnswerParts): Promise<Answer> {
  const { run, wait, form, field } = asked;
  const { fields, pages, page } = wait.sheet;
  if (cancels(form, text)) return { kind: "cancel" };
  const reply =
    at(pages, page).modal && page === 0
      ? { entries: wholeReply(fields, text), whole: true }
      : readReply(fields, field, text);

  const plain =
    namedEntries(fields, text) || text.trim() === "" || (field.type !== "string" && "value" in readValue(field, text));
  const { models } = parts;
  if (!form.extract || plain || !models.available) return { kind: "fill", ...reply };
  const signal = turn.deferred;
  if (!signal) throw new Deferral();

  const meter = meterFor(parts, run, pathAt(run, wait.step), signal);
  const open = form.extract === "all" ? fields : [field];
  const { intent, entries } = await extractAnswers(
    open,
    text,
    (request) => models.complete({ tier: "fast", ...request, claim: claimOf(run), signal, meter }),
    field,
  );
  signal.throwIfAborted();
  if (intent === "cancel" && entries.length === 0) return { kind: "cancel" };
  if (entries.length === 0 && intent === "fill") return { kind: "fill", ...reply };
  // An answer to only the question on show leaves the other questions to be asked.
  return { kind: "fill", entries, whole: intent === "proceed" || entries.some(([name]) => name !== field.name) };
}

/** Marks a modal's wrong fields. Where that cannot be done, a private note offers to reopen it with the answers kept. */
function reportErrors(turn: Turn, { plan, state: run }: Change, number: number): void {
  const wait = run.waits[number];
  if (wait?.kind !== "form" || wait.sheet.errors.length === 0) return;
  const { sheet } = wait;
  const view = turn.view({ plan, run });
  turn.tell([...errorLines(view, wait), ...lines(view.say.form.kept)], [fillInButton(view, wait)]);
  turn.receipt.errors = Object.fromEntries(
    sheet.errors.map((error) => [error.field, errorText(view.say, sheet, error)]),
  );
}
