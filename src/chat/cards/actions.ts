/**
 * What buttons and prompts carry. A token is short, holds nothing that a person wrote, and needs no memory, so it works
 * after any restart. It also grants nothing: whoever sends one is authorised afresh, by the platform's word.
 */
import { z } from "zod";
import { sha256 } from "../../base/hash.ts";
import type { Button } from "../../channel/card.ts";
import { RETRY_VERSIONS } from "../../machine/retry.ts";

const id = z.string().regex(/^[0-9a-z]{1,20}$/);
const count = z
  .string()
  .regex(/^\d{1,6}$/)
  .transform(Number);
const wait = { run: id, wait: count };
/** `turn` is the question that was on show. */
const question = { ...wait, turn: count };

const SHAPES = {
  list: { page: count, words: id },
  run: { skill: id },
  /** The request for a run. Only `person` may give it, and `once` lets it start one run. */
  request: { skill: id, person: id, once: id },
  cancel: { run: id },
  retry: { run: id },
  /** A retry of a workflow that has changed since. */
  rerun: { run: id, workflow: z.enum(RETRY_VERSIONS) },
  /** `plan` is the start of the hash of the composed plan that was shown. */
  go: { proposal: id, plan: id },
  drop: { proposal: id },
  save: { proposal: id },
  review: { proposal: id },
  accept: { proposal: id },
  decline: { proposal: id },
  approve: wait,
  reject: wait,
  reason: wait,
  changes: wait,
  again: wait,
  done: wait,
  abort: wait,
  topup: wait,
  fill: question,
  use: question,
  skip: question,
  back: question,
  quit: question,
  pick: { ...question, choice: count },
  unpick: { ...question, choice: count },
  /** Answers with the choices that are ticked. */
  picked: question,
  more: { ...question, offset: count },
};

type Shapes = typeof SHAPES;
export type Action = { [Verb in keyof Shapes]: { verb: Verb } & z.output<z.ZodObject<Shapes[Verb]>> }[keyof Shapes];
export type ActionOf<Verb extends Action["verb"]> = Extract<Action, { verb: Verb }>;

export function token(action: Action): string {
  const values: Record<string, string | number> = action;
  return [action.verb, ...Object.keys(SHAPES[action.verb]).map((key) => values[key])].join(":");
}

export function button(label: string, action: Action, style?: Button["style"]): Button {
  return { label, ...(style && { style }), token: token(action) };
}

export function parseToken(text: string): Action | undefined {
  const [verb = "", ...values] = text.split(":");
  if (!Object.hasOwn(SHAPES, verb)) return undefined;
  const shape = SHAPES[verb as keyof Shapes];
  const parts = Object.entries(shape).map(([key, schema], i) => [key, schema.safeParse(values[i]).data]);
  const whole = values.length === parts.length && parts.every(([, value]) => value !== undefined);
  return whole ? ({ verb, ...Object.fromEntries(parts) } as Action) : undefined;
}

/** Stands for a name of any length inside a token. */
export const shortHash = (name: string) => sha256(name).slice(0, 12);
