/** What comes from outside, at its limits: deliveries, messages, files and a model's replies. */
import { chat as askModel, emit } from "../../test/support/site.ts";
import { deliver } from "../webhook.ts";
import { MB, markdown, OUTPUT_BYTES, prose, records, times, tool } from "./material.ts";
import { type Input, SECRET } from "./stage.ts";

const FILE_BYTES = 20 * MB - 1000;
const DELIVERY_BYTES = 25 * MB - 1000;
const MESSAGE_CHARS = 100_000;

/** As a provider streams it. */
const inChunks = (text: string, size = 200) => ({
  chunks: times(Math.ceil(text.length / size), (i) => text.slice(i * size, (i + 1) * size)),
});

const delivery = (title: string, firstKeys: string): Input => ({
  title,
  install(site, chat) {
    const rule = { when: "event.body.rows", skill: "hooked", chat, request: "{{ event.body.rows | length }}" };
    site.configure({ webhooks: { large: { verify: "github", secret: SECRET, start: [rule] } } });
    site.workflow("hooked", [emit("say", "Got {{ inputs.user_message }}")]);
  },
  async give({ gateway, see }) {
    const { json, count } = records(DELIVERY_BYTES);
    await deliver(gateway, { name: "large", secret: SECRET }, `{${firstKeys}"rows":${json}}`);
    await see(`Got ${count}`);
  },
});

export const ARRIVALS: Record<string, Input> = {
  webhook: delivery("a webhook's delivery of 25 MB of JSON", ""),
  "exact-webhook": delivery("the same with a number that JSON.parse would round", '"id":12345678901234567890,'),
  message: {
    title: "a message of 100,000 characters in the console, with auto_trigger on",
    install(site) {
      site.configure({ meta_skill: { auto_trigger: true } });
      site.workflow("ship", [emit("say", "Shipped")], { triggers: ["ship the release"] });
    },
    async give({ model, gateway }) {
      const text = prose(MESSAGE_CHARS);
      await gateway.ask("/chat/operator/messages", JSON.stringify({ text }));
      await gateway.reached("conversation");
      if (!model.requests.some((request) => request.text.includes(text)))
        throw new Error("The model did not get the whole message.");
    },
  },
  attachment: {
    title: "an attachment of 20 MB, read, edited and published",
    install(site) {
      const path = "{{ inputs.files[0] }}";
      site.workflow("attached", [
        tool("read", "read_file", { path, offset: 200_000, limit: 40_000 }),
        tool("edit", "edit_file", { path, old_text: "DRAFT", new_text: "FINAL" }, { depends_on: ["read"] }),
        tool("send", "publish_artifact", { path }, { depends_on: ["edit"] }),
      ]);
    },
    async give({ telegram, chat, see }) {
      const text = prose(FILE_BYTES);
      const files = [{ name: "log.txt", bytes: Buffer.from(`${text}DRAFT`), mime: "text/plain" }];
      await telegram.command({ chat, from: chat, text: "/meta attached", files });
      const { file } = await see((message) => message.file !== undefined);
      if (file?.bytes.toString() !== `${text}FINAL`) throw new Error("The published file is not the edited one.");
    },
  },
  upload: {
    title: "a message with 50 MB of files in the console",
    install: (site) => site.workflow("uploaded", [emit("say", "{{ inputs.files[2] }}")]),
    async give({ gateway }) {
      const message = new FormData();
      message.set("text", "/meta uploaded");
      for (const i of [0, 1, 2]) message.append("files", new Blob([prose(16.5 * MB, i)]), `log-${i}.txt`);
      await gateway.ask("/chat/operator/messages", message);
      await gateway.reached("uploaded");
    },
  },
  reply: {
    title: "a model's reply of 4 MB of Markdown in a conversation",
    async give({ model, telegram, chat, see }) {
      model.script(() => inChunks(markdown(OUTPUT_BYTES)));
      await telegram.say({ chat, from: chat, text: "Write the report." });
      await see(({ file }) => file !== undefined && file.bytes.length > 3.9 * MB);
    },
  },
  "json-reply": {
    title: "a model's reply of 4 MB, checked against an output_schema",
    install(site) {
      const items = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
      site.workflow("listed", [
        askModel("list", "List them.", { output_schema: { type: "array", items } }),
        emit("end", "Listed {{ data.list | length }}", { depends_on: ["list"] }),
      ]);
    },
    async give({ model, run, see }) {
      const { json, count } = records(OUTPUT_BYTES);
      model.script(() => inChunks(`Here they are:\n${json}`));
      await run("listed");
      await see(`Listed ${count}`);
    },
  },
  "tool-calls": {
    title: "64 tool calls in one reply, each of which reads 4 MB",
    install: (site) => site.write("work/large.txt", `START ${prose(OUTPUT_BYTES)}`),
    async give({ model, telegram, chat, see }) {
      const calls = times(64, () => ({ name: "read_file", args: { path: "large.txt" } }));
      model.script(({ turns }) => {
        const results = turns.filter(({ role }) => role === "tool");
        return results.length > 0 ? `Read ${results.filter(({ text }) => text.includes("START")).length}.` : { calls };
      });
      await telegram.say({ chat, from: chat, text: "Read the log." });
      await see("Read 64.");
    },
  },
};
