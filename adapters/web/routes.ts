/** Requests from the page as Baton's events. Whoever gets this far has signed in. */
import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import type { Host } from "../../src/channel/adapter.ts";
import { bodyOf, download, queryOf } from "../../src/channel/http.ts";
import type { Inbound, Person } from "../../src/channel/inbound.ts";
import { lineJson, type Transcript } from "../../src/channel/transcript.ts";

const LONGEST_TEXT = 100_000;
/** Well above what the turn loop takes, which refuses in its own words. This only spares the disk. */
const MOST_FILES = 100;

/** With a `key`, sending an act again does nothing. */
const key = z
  .string()
  .regex(/^[\w-]{1,64}$/)
  .default(() => randomUUID());
const token = z.string().max(64);
const typed = z.strictObject({
  key,
  text: z.string().max(LONGEST_TEXT).default(""),
  reply_to: z.string().max(100).optional(),
  files: z.preprocess((value) => [value ?? []].flat(), z.array(z.file()).max(MOST_FILES)),
});
const click = z.strictObject({
  key,
  token,
  message_id: z.string().max(100).default(""),
  confirm: z.boolean().optional(),
});
const submission = z.strictObject({ key, token, values: z.record(z.string().max(32), z.string().max(LONGEST_TEXT)) });

const page = z.strictObject({ before: z.coerce.number().int().optional() });

export const CHAT_REQUESTS = { page, typed, click, submission };

export function chatRoutes(transcript: Transcript, person: Person, host: () => Host | undefined) {
  const chatOf = (c: Context) => `web:${c.req.param("name")}`;
  const act = (c: Context, id: string) => ({
    key: `${chatOf(c)}:${id}`,
    place: { chat: chatOf(c) },
    from: person,
    direct: true,
  });
  const listener = () => {
    const listening = host();
    if (!listening) throw new HTTPException(503, { message: "Baton is starting or stopping. Try again." });
    return listening;
  };
  const hand = async (c: Context, event: Inbound) => c.json(await listener().receive(event));

  return new Hono()
    .basePath("/:name")
    .get("/messages", async (c) => {
      const { before } = queryOf(c, page);
      return c.json({ messages: (await transcript.page(chatOf(c), before)).map(lineJson) });
    })
    .get("/messages/:id/files/:number", async (c) => {
      const line = await transcript.get(chatOf(c), c.req.param("id"));
      return download(line?.files?.[Number(c.req.param("number"))]);
    })
    .post("/messages", async (c) => {
      const { key: id, text, reply_to, files: sent } = await bodyOf(c, typed);
      if (text.trim() === "" && sent.length === 0)
        throw new HTTPException(400, { message: "text: there is nothing to send." });
      // Or the chat would show a message that nobody heard.
      listener();
      const files = [];
      for (const file of sent) {
        const path = await transcript.keep(Buffer.from(await file.arrayBuffer()));
        files.push({ name: file.name, mime: file.type, bytes: file.size, path });
      }
      const line = { id: `you-${id}`, chat: chatOf(c), from: "you", files } as const;
      // What was said first under a key is what was acted on, so that is what stays on record.
      if (!(await transcript.get(line.chat, line.id)))
        await transcript.put({ ...line, body: [{ type: "text", spans: [{ text }] }] });
      const receipt = await listener().receive({
        ...{ ...act(c, id), type: "message", text: text.trim(), addressed: true, takesNotice: true, mentions: [] },
        replyTo: reply_to === undefined ? undefined : { messageId: reply_to },
        files: files.map(({ name, mime, bytes, path }) => ({ name, mime, size: bytes, ref: path })),
      });
      // The message stays in the chat, so its answer does too. Whoever reads there is the same person.
      if (receipt.notice) await transcript.put({ id: `notice-${id}`, chat: line.chat, from: "bot", ...receipt.notice });
      return c.json(receipt);
    })
    .post("/clicks", async (c) => {
      const { key: id, token, message_id: messageId, confirm: confirms } = await bodyOf(c, click);
      return hand(c, { ...act(c, id), type: "click", token, messageId, confirms });
    })
    .post("/submissions", async (c) => {
      const body = await bodyOf(c, submission);
      return hand(c, { ...act(c, body.key), type: "submit", token: body.token, values: body.values });
    });
}
