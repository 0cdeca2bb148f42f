import { type Clock, SECOND } from "../../base/clock.ts";
import { randomId } from "../../base/hash.ts";
import { LIMITS } from "../../base/limits.ts";
import { at } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Block, Card } from "../../channel/card.ts";
import type { Place } from "../../channel/inbound.ts";
import { parseMarkdown } from "../../channel/markdown.ts";
import { isOperator } from "../../channel/operators.ts";
import { isScripted } from "../../machine/authority.ts";
import type { Advance, Result } from "../../machine/events.ts";
import { stepAt } from "../../machine/instances.ts";
import type { Run } from "../../machine/state.ts";
import type { Artifact } from "../../machine/wait.ts";
import type { Access } from "../../services/access/access.ts";
import type { AccessSource } from "../../services/access/source.ts";
import { lackText } from "../../services/lack.ts";
import { capabilitiesOf } from "../../services/platforms.ts";
import { rendering } from "../../services/threads/templates.ts";
import { publishArtifact } from "../../services/tools/publish-artifact.ts";
import type { Store, Write } from "../../store/store.ts";
import { render } from "../../workflow/template/render.ts";
import { REQUESTER } from "../../workflow/vocabulary.ts";
import { RESULT_WORDS } from "../wording.ts";
import { type Executor, PermanentError } from "./context.ts";
import { spelled } from "./llm-chat.ts";
/** Posts a message. The post commits with the step's result, so a crash can neither lose nor repeat it. */

export interface NotifyParts {
  store: Store;
  clock: Clock;
  access: AccessSource;
  /** Whether anyone reads a chat's cards. A command that runs a workflow shows none, and prints a notice instead. */
  heard(chat: string): boolean;
  print(text: string): void;
}

/** A private message that is on its way. */
type Delivery = { slot: string; since: number };

const PATIENCE_SECONDS = 15 * 60;
/** A long text comes as a file, under its beginning. */
const EXCERPT_CHARS = 1000;
const FIRST_LOOK = SECOND / 4;
const LONGEST_LOOK = 10 * SECOND;

export const notify: Executor<"notify", NotifyParts> = async (context, parts) => {
  const { step, run, args, scope, state } = context;
  const to = await rendering(() => (step.to === undefined ? undefined : render(step.to, scope).trim()));
  const paths = [args.files ?? []]
    .flat()
    .filter((path) => path !== "")
    .map(String);
  const text = context.redact(spelled(args.text));
  if (text.trim() === "" && paths.length === 0)
    throw new PermanentError("It has nothing to post. Check the template in `with.text`.");
  if (paths.length > LIMITS.filesPerMessage)
    throw new PermanentError(`It can post at most ${LIMITS.filesPerMessage} files.`);
  if (to !== undefined && run.origin.kind !== "workflow")
    throw new PermanentError("A plan that a model wrote can post only to its own chat.");
  const place = placeFor(to, run, await parts.access.current());
  const output = to === REQUESTER ? RESULT_WORDS[run.origin.language].sentTo(run.origin.requester.name) : text;

  async function post(): Promise<Result> {
    const files: Artifact[] = [];
    for (const path of paths) files.push(...((await publishArtifact.run({ path }, context.tools())).files ?? []));
    if (!parts.heard(place.chat)) {
      parts.print([text, ...files.map(({ path }) => `File: ${path}`)].join("\n"));
      return { type: "done", output };
    }
    // A password may well hold what Markdown would take for styling.
    const blocks = (part: string): Block[] =>
      step.secret ? [{ type: "text", spans: [{ text: part }] }] : parseMarkdown(part);
    const card: Card =
      text.length <= capabilitiesOf(place.chat).inline.result
        ? { body: blocks(text), files }
        : {
            body: blocks(clip(text, EXCERPT_CHARS)),
            files: [{ name: "notice.md", mime: "text/markdown", text }, ...files],
          };
    if (to !== REQUESTER) return { type: "done", output, notice: { place, card } };
    const checkpoint: Delivery = { slot: `notice:${randomId(16)}`, since: parts.clock.now() };
    const notice = { place, slot: checkpoint.slot, card: { ...card, private: true } } as const;
    return { type: "pause", pause: "delivery", until: checkpoint.since + FIRST_LOOK, checkpoint, notice };
  }

  async function look(checkpoint: Delivery): Promise<Result> {
    const standing = await parts.store.outbox.standing(checkpoint.slot);
    if (!standing) return { type: "done", output };
    const [now, { since }] = [parts.clock.now(), checkpoint];
    if (standing.dead || now - since > (step.timeoutSeconds ?? PATIENCE_SECONDS) * SECOND)
      throw new PermanentError(
        `It could not be delivered to ${run.origin.requester.name} privately. ${standing.error ?? "No gateway has sent it."}`,
      );
    return {
      type: "pause",
      pause: "delivery",
      until: now + Math.ceil(Math.min(Math.max(FIRST_LOOK, (now - since) / 2), LONGEST_LOOK)),
      checkpoint,
    };
  }

  return {
    action: "notify",
    input: to === undefined ? args : { to, ...args },
    reads: paths.length > 0 ? paths : undefined,
    run: () => (state.checkpoint ? look(state.checkpoint as Delivery) : post()),
  };
};

/** A private message goes to the person's own id, which their platform turns into a chat. */
function placeFor(to: string | undefined, run: Run, access: Access): Place {
  const { place, requester } = run.origin;
  if (to === undefined) return place;
  if (to === REQUESTER) {
    if (isScripted(run)) throw new PermanentError("A script started this run, so there is no requester to write to.");
    return isOperator(requester.id) ? place : { chat: requester.id };
  }
  const chosen =
    to === "ops" ? access.ops : access.serves(access.current(to)) ? { chat: access.current(to) } : undefined;
  if (!chosen) throw new PermanentError(`It needs ${lackText({ kind: "chat", name: clip(to, 80) })}.`);
  return chosen;
}

/** Takes back a private message whose step has given up on it, so that it neither arrives late nor stays stored. */
export function noticesWithdrawn({ before, state: run, changed }: Advance & { before?: Run }, store: Store): Write[] {
  const writes: Write[] = [];
  for (const position of changed.steps) {
    const was = before?.steps[position]?.checkpoint;
    if (!was || stepAt(run, position).kind !== "notify") continue;
    const { checkpoint, status } = at(run.steps, position);
    if (checkpoint === undefined || status === "cancelled") writes.push(store.outbox.withdrawn((was as Delivery).slot));
  }
  return writes;
}
