/** A text that a platform delivers in pieces is one message. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { BOT as DISCORD_BOT } from "../fakes/discord.ts";
import { BOT as SLACK_BOT } from "../fakes/slack.ts";
import { BOT } from "../fakes/telegram.ts";
import { talkingTeam } from "../features/conversation/talking.ts";
import { CHAT_PLATFORMS } from "../support/platforms.ts";
import { emit, exec, form, freePort, until } from "../support/site.ts";
import { telegramTeam, withButton } from "../support/team.ts";

const logOf = (lines) => Array.from({ length: lines }, (_, n) => `12:00:00 worker ${n} lost its connection`).join("\n");
const LOG = logOf(162);
const atLimit = (text) => text.match(/.{1,4096}/gs);
const atLines = (text) => text.match(/.{1,3990}(?=\n|$)/gs).map((piece) => piece.trim());

async function byWebhook(settingsFor) {
  const [team, port] = [await telegramTeam(settingsFor), await freePort()];
  const telegram = { ...team.site.settings.channels.telegram, webhook_url: `http://127.0.0.1:${port}/telegram` };
  team.site.configure({ server: { port }, channels: { telegram } });
  return team;
}

const onTelegram = (teamOf, cut) => ({
  teamOf,
  mention: `@${BOT.username} `,
  async send({ platform, work, ada }, text, to) {
    for (const piece of cut(text))
      await (to
        ? platform.reply(to, { from: ada, text: piece })
        : platform.say({ chat: work, from: ada, text: piece }));
  },
});

/** How each platform delivers a long text. `to` is the message that it answers. */
const WAYS = {
  "Telegram by polling, cut at the limit": onTelegram(telegramTeam, atLimit),
  "Telegram by webhook, cut at a line": onTelegram(byWebhook, atLines),
  Slack: {
    teamOf: CHAT_PLATFORMS["Slack by socket"],
    mention: `<@${SLACK_BOT.user_id}> `,
    send: ({ platform, work, ada }, text, to) =>
      Promise.all(
        atLines(text).map((piece) =>
          platform.event(platform.write({ chat: work, from: ada, text: "", thread: to?.id }, { text: piece })),
        ),
      ),
  },
  Discord: {
    teamOf: CHAT_PLATFORMS.Discord,
    mention: `<@${DISCORD_BOT.id}> `,
    send({ platform, work, ada }, text, to) {
      const attachments = [platform.attach({ name: "message.txt", bytes: Buffer.from(LOG), mime: "text/plain" })];
      const reply = to && { type: 19, referenced_message: { id: to.id, author: DISCORD_BOT }, mentions: [DISCORD_BOT] };
      platform.send({ chat: work, from: ada, text: text.replace(LOG, "").trim() }, { attachments, ...reply });
    },
  },
};

/** `triage` keeps its request, and `ask` its answer. */
async function keeping(teamOf = telegramTeam, settings = {}) {
  const team = await talkingTeam(() => "Read it", settings, teamOf);
  const keep = (text, more) => exec("keep", "keep", { with: { text }, ...more });
  team.site.script("keep", 'printf "%s\\n" "$1" >> kept; echo Kept');
  team.site.workflow("triage", [keep("{{ inputs.user_message }}")]);
  team.site.workflow("ask", [
    form("ask", [{ name: "log", type: "string", required: true, prompt: "Which log?" }]),
    keep("{{ inputs.collected.ask.log }}", { depends_on: ["ask"] }),
  ]);
  team.site.workflow("gated", [emit("say", "Went through", { approval: true })]);
  return { ...team, kept: () => team.site.lines("kept").join("\n") };
}

describe.each(Object.entries(WAYS))("on %s", (_, { teamOf, mention, send }) => {
  test("a log arrives whole and once: after a command, as an answer, and in conversation", async () => {
    const team = await keeping(teamOf);
    const { app } = await team.site.gateway();
    await team.platform.connected();
    await send(team, `${mention}/meta triage\n${LOG}`);
    const first = await team.see(/^Kept/);
    expect(team.kept()).toBe(LOG);

    await team.type(team.ada, "/meta ask");
    const question = await team.see((seen) => withButton("Cancel")(seen) && /Which log/.test(seen.text));
    await send(team, `log:\n${LOG}`, question);
    await team.see(/^Kept/, { after: first });
    expect(team.kept()).toBe(`${LOG}\n${LOG}`);

    await send(team, `${mention}why?\n${LOG}`);
    await team.see("Read it");
    expect(team.model.requests.map(({ text }) => text)).toEqual([`Ada: why?\n${LOG}`]);
    expect(await app.store.runs.list({ limit: 9 })).toHaveLength(2);
  });
});

describe.each([
  ["polling", telegramTeam],
  ["webhook", byWebhook],
])("on Telegram by %s", (_, teamOf) => {
  test("a kill between the pieces loses none", async () => {
    const { platform, work, ada, start, see, kept } = await keeping(teamOf);
    const [head, tail] = atLimit(`/meta triage ${LOG}`);
    const first = await start();
    const { date } = platform.send({ chat: work, from: ada, text: head });
    await platform.confirmed();
    await first.kill();
    expect(platform.messages(work)).toEqual([]);
    platform.send({ chat: work, from: ada, text: tail }, { date });
    await start();
    await see(/^Kept/);
    expect(kept()).toBe(LOG);
  });

  test("an album is one message, and the next command is another", async () => {
    const { site, ada, type, see } = await keeping(teamOf);
    site.workflow("count", [emit("say", "Got {{ inputs.files | join(' ') }} for {{ inputs.user_message }}.")]);
    await site.gateway();
    await type(ada, "/meta count me", {
      files: ["a.csv", "b.csv"].map((name) => ({ name, bytes: Buffer.from(name) })),
    });
    await type(ada, "/meta whoami");
    expect((await see(/^Got/)).text).toBe("Got a.csv b.csv for me.");
    await see(ada);
  });
});

test("past 100,000 characters nothing is done, and the sender is told once", async () => {
  const { platform, site, work, ada, see, model } = await keeping();
  const { app } = await site.gateway();
  for (const text of atLimit(`/meta triage ${logOf(2600)}`)) platform.send({ chat: work, from: ada, text });
  await see(/more than 100,?000 characters/);
  await app.turns.idle();
  expect([platform.messages(work).length, model.requests, await app.store.runs.list({ limit: 1 })]).toEqual([
    1,
    [],
    [],
  ]);
});

test("a backlog of messages that were sent minutes apart stays apart", async () => {
  const { platform, site, work, ada, kept } = await keeping();
  const now = Math.floor(Date.now() / 1000);
  platform.send({ chat: work, from: ada, text: `/meta triage ${logOf(60)}` }, { date: now - 300 });
  platform.send({ chat: work, from: ada, text: "/meta triage second" }, { date: now - 120 });
  await site.gateway();
  await until(() => kept().length >= `${logOf(60)}\nsecond`.length);
  expect([`${logOf(60)}\nsecond`, `second\n${logOf(60)}`]).toContain(kept());
});

test("a short message is handled before it is confirmed, so it waits for nothing", async () => {
  const { platform, site, ada, type } = await keeping();
  const { app } = await site.gateway();
  await type(ada, "/meta triage short");
  await platform.confirmed();
  expect([(await app.store.runs.list({ limit: 2 })).length, await app.store.inbox.pending()]).toEqual([1, []]);
});

test.each([
  ["the run's chat", ({ work }) => work],
  ["a chat that only the gate asks in", ({ platform }) => platform.chat(3)],
])("a piece that begins with /meta approve approves nothing in %s", async (_, chatOf) => {
  const team = await keeping(telegramTeam, ({ ben }) => ({ access: { groups: { leads: [ben] } } }));
  const { platform, site, ada, ben, type, see } = team;
  const chat = chatOf(team);
  site.workflow("gated", [emit("say", "Went through", { approval: { by: "leads", chat } })]);
  const { app } = await site.gateway();
  await type(ada, "/meta gated");
  const [approve] = /\/meta approve \S+/.exec((await platform.waitFor(chat, withButton("Approve"))).text);
  platform.send({ chat, from: ben, text: logOf(100) });
  await sleep(300);
  platform.send({ chat, from: ben, text: approve });
  await platform.confirmed();
  await until(async () => (await app.store.inbox.pending()).length === 0);
  expect(await app.store.waits.askingIn(chat, 2)).toHaveLength(1);
  platform.send({ chat, from: ben, text: approve });
  await see(/^Went through/);
});

test("in privacy mode a command near the limit is refused as cut, unless the bot is an admin", async () => {
  const { platform, site, work, ada, see, kept } = await keeping((settings) =>
    telegramTeam(settings, { privacy: true }),
  );
  await site.gateway();
  const command = `/meta@${BOT.username} triage `;
  for (const text of atLimit(command + LOG)) platform.send({ chat: work, from: ada, text });
  await see("the rest is hidden from me");
  platform.setStatus(work, "administrator");
  platform.send({ chat: work, from: ada, text: command + logOf(100) });
  await see(/^Kept/);
  expect(kept()).toBe(logOf(100));
});

test("on Discord a message.txt that begins with a command stays a file", async () => {
  const { platform, site, work, ada, see, model } = await keeping(CHAT_PLATFORMS.Discord);
  await site.gateway();
  await platform.connected();
  const attachments = [platform.attach({ name: "message.txt", bytes: Buffer.from(`/meta triage ${LOG}`) })];
  platform.send({ chat: work, from: ada, text: `<@${DISCORD_BOT.id}>` }, { attachments });
  await see("Read it");
  expect(model.requests[0].text).toMatch(/^Ada: \(no words\)\n\(Attached.*message\.txt\)$/);
});
