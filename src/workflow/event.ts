/** A webhook's delivery as workflows see it, and how a `wait` knows its own. */
import { sha256 } from "../base/hash.ts";
import type { Json } from "../base/json.ts";
import { type StartRule, type Wanted, wantedBy } from "./start-rule.ts";
import { parseJson, pythonJson } from "./template/values/json.ts";
import { asList, asMapping, entry, type Value, WholeFloat } from "./template/values/value.ts";

/** `headers` is JSON. */
type Received = { headers: string; body: string };

export interface Inquiry {
  delivery: Received & { hook: string };
  /** Each list is what some steps match this webhook's events by. */
  paths?: readonly (readonly string[])[];
  rules?: readonly StartRule[];
}

export interface Reading {
  /** If not, the event's body is its text. */
  isJson: boolean;
  /** Of the steps that wait for it. */
  keys: string[];
  wanted?: Wanted;
}

export function readDelivery({ delivery: { hook, headers, body }, paths = [], rules = [] }: Inquiry): Reading {
  const parsed = parseJson(body);
  const event = { headers: JSON.parse(headers) as Json, body: parsed ?? body };
  const keys = paths.flatMap((each) => keyOfEvent(hook, each, event) ?? []);
  return { isJson: parsed !== undefined, keys, wanted: wantedBy(rules, event) };
}

export const eventText = ({ headers, body }: Received, { isJson }: Reading) =>
  `{"headers": ${headers}, "body": ${isJson ? body : JSON.stringify(body)}}`;

/** `body.pull_request.number`, or `headers.x-github-event`. A leading `event.`, as in a start rule, changes nothing. */
export function eventPath(written: string): string | undefined {
  const path = written
    .trim()
    .replace(/^event\./i, "")
    .replace(/^body\b/i, "body")
    .replace(/\[['"]?([^\]'"]+)['"]?\]/g, ".$1");
  if (/^headers\..+$/i.test(path)) return path.toLowerCase();
  return /^body(\.[^.]+)*$/.test(path) ? path : undefined;
}

/** A form's answer is text, and a payload's id is a number. They match when they read the same, and 2.0 is the number 2. */
function spelling(value: Value): string {
  if (typeof value === "string") return value;
  return pythonJson(value instanceof WholeFloat ? value.number : value, { sortKeys: true });
}

/** Stands for these values at these paths, so that a delivery finds its waits by one look-up. */
export function eventKey(hook: string, paths: readonly string[], values: readonly Value[]): string {
  return sha256(JSON.stringify([hook, paths, values.map(spelling)]));
}

/** Undefined when the event lacks one of the paths. */
export function keyOfEvent(hook: string, paths: readonly string[], event: Value): string | undefined {
  const values = paths.map((path) =>
    path.split(".").reduce<Value | undefined>((value, key) => {
      const list = value === undefined ? undefined : asList(value);
      const mapping = value === undefined ? undefined : asMapping(value);
      return list ? list[Number(key)] : mapping && entry(mapping, key);
    }, event),
  );
  return values.every((value) => value !== undefined) ? eventKey(hook, paths, values) : undefined;
}
