import { ReadableStream } from "node:stream/web";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { sha256 } from "../../../base/hash.ts";
import { bodyOf, download, queryOf } from "../../../channel/http.ts";
import { outsider, WEB_OPERATOR } from "../../../channel/operators.ts";
import type { Caller } from "../../../engine/planner.ts";
import { RETRY_VERSIONS } from "../../../machine/retry.ts";
import { RUN_STATUSES } from "../../../machine/state.ts";
import { matchesName } from "../../../services/access/access.ts";
import type { Loaded, RunSummary } from "../../../store/runs.ts";
import { givenAnswers } from "../../../workflow/form/answers.ts";
import type { App } from "../../app.ts";
import { filesOf, fullRunJson, listedJson, replayJson } from "../../json/run.ts";
import { jsonPieces } from "../../json/stream.ts";
import { outOfScope } from "../auth.ts";
import { approvalsJson, shownFor, shownJson } from "./approvals.ts";
import { cleared, operatorIn } from "./operator.ts";
import { inputJson, outputJson } from "./steps.ts";

const moment = z.iso.datetime({ offset: true }).transform(Date.parse);

export const listing = z.strictObject({
  status: z.enum(RUN_STATUSES).optional(),
  name: z.string().optional(),
  chat: z.string().optional(),
  search: z
    .string()
    .max(200)
    .optional()
    .describe("Words that are all in its id, name, title, requester, chat or request."),
  from: moment.optional().describe("It started at this time or later."),
  to: moment.optional().describe("It started before this time."),
  cursor: z
    .string()
    .regex(/^[wr]\d{1,15}$/, "is not one that this API gave")
    .optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export const retrying = z.strictObject({
  workflow: z.enum(RETRY_VERSIONS).default("original").describe("Which version of the workflow to run."),
});

const NOT_WAITING = RUN_STATUSES.filter((status) => status !== "awaiting_user");

const LONGEST_KEY = 255;

export const start = z.strictObject({
  name: z.string().min(1).max(200),
  request: z.string().max(100_000).default(""),
  chat: z.string().max(200).optional(),
  answers: givenAnswers.optional(),
  on_behalf_of: z.string().trim().min(1).max(200).optional(),
  idempotency_key: z.string().min(1).max(LONGEST_KEY).optional(),
});

/** An empty header is most likely a variable that was not set. Taken as no key, it would let a job start twice. */
function keyOf(header: string | undefined, inBody: string | undefined): string | undefined {
  if (header === undefined) return inBody;
  if (header === "" || header.length > LONGEST_KEY)
    throw new HTTPException(400, { message: `Idempotency-Key: must have from 1 to ${LONGEST_KEY} characters.` });
  if (inBody !== undefined && inBody !== header)
    throw new HTTPException(400, { message: "The Idempotency-Key header and idempotency_key differ. Send only one." });
  return header;
}

/** Waiting runs come first. Each part is read from an index. */
export async function runsPage({ store }: App, { status, cursor, limit, ...filter }: z.output<typeof listing>) {
  const before = cursor === undefined ? undefined : Number(cursor.slice(1));
  const found: RunSummary[] = [];
  const pastWaiting = cursor?.startsWith("r");
  if (!pastWaiting && (status ?? "awaiting_user") === "awaiting_user")
    found.push(
      ...(await store.runs.list({ ...filter, statuses: ["awaiting_user"], talk: true, before, limit: limit + 1 })),
    );
  if (found.length <= limit && status !== "awaiting_user") {
    found.push(
      ...(await store.runs.list({
        ...filter,
        statuses: status ? [status] : NOT_WAITING,
        before: pastWaiting ? before : undefined,
        limit: limit + 1 - found.length,
      })),
    );
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    runs: found.slice(0, limit).map(listedJson),
    next: last ? `${last.status === "awaiting_user" ? "w" : "r"}${last.seq}` : null,
  };
}

export async function runDetail({ store }: App, loaded: Loaded) {
  const json = await fullRunJson(store, loaded);
  return {
    ...json,
    files: json.files.map(({ path: _, ...file }, i) => ({ ...file, url: `/api/runs/${json.id}/files/${i}` })),
  };
}

async function* encoded(pieces: AsyncIterable<string>): AsyncGenerator<Buffer> {
  for await (const piece of pieces) yield Buffer.from(piece);
}

export function runRoutes(app: App): Hono {
  const { store, engine, launcher } = app;
  /** To a scoped token, another's run looks like one that does not exist. */
  const load = async (c: Context, id = c.req.param("id") ?? "") => {
    const [loaded, { scoped }] = [await store.runs.load(id), c.var];
    if (scoped && loaded?.run.origin.requester.id !== outsider("token", scoped.name).id)
      await outOfScope(c, app, "This token has no such run.");
    if (!loaded) throw new HTTPException(404, { message: `There is no run "${id.slice(0, 40)}".` });
    return loaded;
  };
  async function answer(c: Context, id?: string, status: 200 | 201 = 200): Promise<Response> {
    const loaded = await load(c, id);
    const pieces = ReadableStream.from(encoded(jsonPieces(store, loaded, await runDetail(app, loaded))));
    const headers = { "content-type": "application/json", ...(id && { location: `/api/runs/${id}` }) };
    return c.body(pieces as globalThis.ReadableStream, status, headers);
  }
  async function retry(c: Context) {
    const current = queryOf(c, retrying).workflow === "current";
    return { subject: { retry: await load(c), current }, caller: await operatorIn(app) };
  }
  async function shown(c: Context) {
    const card = shownFor(await load(c), c.req.param("code") ?? "", await app.access.current());
    if (!card) throw new HTTPException(404, { message: "This run has no such approval that is over." });
    return card;
  }

  async function callerFor(c: Context, { name, chat }: z.output<typeof start>): Promise<Caller> {
    const { scoped } = c.var;
    const chats = scoped?.chats.length ? scoped.chats : [WEB_OPERATOR.id];
    const caller = await operatorIn(app, chat ?? chats[0], scoped);
    if (!scoped) return caller;
    // By the name that it has, since a name may be typed loosely.
    const meant = (await app.planner.catalog(caller)).find(name)?.name ?? name;
    if (!chats.some((each) => caller.access.current(each) === caller.chat))
      await outOfScope(c, app, "This token may not start a run in that chat.");
    if (!scoped.workflows.some((pattern) => matchesName(meant, pattern)))
      await outOfScope(c, app, "This token may not start that workflow.");
    return caller;
  }

  /** The same key gives the same run, and is refused with any other request. Each token has keys of its own. */
  async function launch(c: Context): Promise<{ id: string; fresh: boolean }> {
    const asked = await bodyOf(c, start);
    const { name, request, chat = WEB_OPERATOR.id, answers, on_behalf_of: person } = asked;
    const caller = await callerFor(c, asked);
    const given = keyOf(c.req.header("idempotency-key"), asked.idempotency_key);
    const digest = sha256(JSON.stringify([name, request, chat, ...(answers || person ? [answers, person] : [])]));
    const key = given === undefined ? given : { name: c.var.scoped ? `\0${caller.actor.id} ${given}` : given, digest };
    const known = key && (await store.keys.get(key.name));
    if (
      !known &&
      !(
        app.adapter(caller.chat) &&
        (caller.chat === WEB_OPERATOR.id || caller.access.admits(caller.chat, caller.chat, true))
      )
    )
      throw new HTTPException(422, {
        message: `chat: "${asked.chat ?? caller.chat}" is not an admitted chat of a configured channel.`,
      });
    const onBehalfOf = person === undefined ? person : caller.access.named(person);
    const started = await launcher.start({ subject: { name }, caller, request, answers, onBehalfOf, key });
    if (!("code" in started && started.code === "repeated")) return { id: cleared(started).run.id, fresh: true };
    if (started.same) return { id: started.run, fresh: false };
    throw new HTTPException(422, { message: "That idempotency key was used for another request." });
  }

  return new Hono()
    .get("/", async (c) => c.json(await runsPage(app, queryOf(c, listing))))
    .post("/", async (c) => {
      const { id, fresh } = await launch(c);
      return answer(c, id, fresh ? 201 : 200);
    })
    .get("/:id", (c) => answer(c))
    .get("/:id/files/:number", async (c) => download(filesOf((await load(c)).run)[Number(c.req.param("number"))]))
    .get("/:id/replay", async (c) => {
      const launch = await retry(c);
      const { plan, run } = cleared(await launcher.preview(launch));
      return c.json(replayJson(plan, run, await launcher.isOutdated(launch.subject.retry, launch.caller)));
    })
    .get("/:id/approvals", async (c) => c.json(approvalsJson(await load(c))))
    .get("/:id/approvals/:code", async (c) => c.json(shownJson(await shown(c), c.req.path)))
    .get("/:id/approvals/:code/files/:number", async (c) => {
      const file = (await shown(c)).files[Number(c.req.param("number"))];
      return download(file && "path" in file ? file : undefined);
    })
    .get("/:id/steps/:step/input", async (c) =>
      c.json(await inputJson(app, engine.active.get(c.req.param("id")) ?? (await load(c)), c.req.param("step"))),
    )
    .get("/:id/steps/:step/output", async (c) =>
      c.json(outputJson(app, engine.active.get(c.req.param("id")) ?? (await load(c)), c.req.param("step"))),
    )
    .post("/:id/cancel", async (c) => {
      const { run } = await load(c);
      const { actor } = await operatorIn(app, undefined, c.var.scoped);
      const change = await engine.send(run.id, { type: "cancel", by: actor }, () => []);
      const why =
        change?.refusal?.code === "undoing"
          ? "is undoing its steps, which cannot be cancelled"
          : `has already ended (${change?.state.status})`;
      if (change?.refusal) throw new HTTPException(409, { message: `Run ${run.id} ${why}.` });
      return answer(c);
    })
    .post("/:id/retry", async (c) => {
      const { run } = cleared(await launcher.start(await retry(c)));
      return answer(c, run.id, 201);
    });
}
