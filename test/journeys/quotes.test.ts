/** What a message forwards or points at comes along, marked as someone else's. */
import { describe, expect, test } from "vitest";
import { BOT as DISCORD_BOT, FakeDiscord } from "../fakes/discord.ts";
import { BOT as SLACK_BOT } from "../fakes/slack.ts";
import { BOT } from "../fakes/telegram.ts";
import { talkingTeam } from "../features/conversation/talking.ts";
import { JPEG } from "../support/pictures.ts";
import { CHAT_PLATFORMS } from "../support/platforms.ts";
import { emit, form, until } from "../support/site.ts";
import { teamOn, withButton } from "../support/team.ts";

async function readingDiscord(settingsFor) {
  const platform = await FakeDiscord.start();
  platform.gateway.grantsContent = true;
  return teamOn(platform, settingsFor);
}

const slackSays = ({ platform, work, ada }, text, fields = {}, thread = undefined) =>
  platform.event(
    platform.write({ chat: work, from: ada, text: "", thread }, { text: `<@${SLACK_BOT.user_id}> ${text}`, ...fields }),
  );

/** `forward` sends Cleo's words with Ada's comment, and `underAlert` answers another bot's alert. */
const WAYS = {
  Telegram: {
    teamOf: CHAT_PLATFORMS.Telegram,
    head: "Forwarded from Cleo",
    forward({ platform, work, ada, cleo }, words, comment) {
      platform.send({ chat: work, from: ada, text: `@${BOT.username} ${comment}` });
      platform.send(
        { chat: work, from: ada, text: words },
        { forward_origin: { type: "user", sender_user: platform.user(cleo) } },
      );
    },
    underAlert({ platform, work, ada }, text) {
      const alert = {
        message_id: 1,
        from: { id: 9, is_bot: true, first_name: "Grafana" },
        text: "Disk full\nHost: db1",
      };
      platform.send({ chat: work, from: ada, text: `@${BOT.username} ${text}` }, { reply_to_message: alert });
    },
  },
  Discord: {
    teamOf: readingDiscord,
    head: "Forwarded",
    forward({ platform, work, ada }, content, comment) {
      platform.send(
        { chat: work, from: ada, text: "" },
        { message_reference: { type: 1 }, message_snapshots: [{ message: { content } }] },
      );
      platform.send({ chat: work, from: ada, text: `<@${DISCORD_BOT.id}> ${comment}` });
    },
    underAlert({ platform, work, ada }, text) {
      const embeds = [{ type: "rich", title: "Disk full", fields: [{ name: "Host", value: "db1" }] }];
      const alert = { id: "5", author: { id: "9", username: "Grafana", bot: true }, content: "", embeds };
      platform.send(
        { chat: work, from: ada, text: `<@${DISCORD_BOT.id}> ${text}` },
        { type: 19, referenced_message: alert },
      );
    },
  },
  Slack: {
    teamOf: CHAT_PLATFORMS["Slack by HTTP"],
    head: "Forwarded from Cleo",
    forward: (team, text, comment) =>
      slackSays(team, comment, { attachments: [{ is_share: true, author_name: "Cleo", text }] }),
    underAlert(team, text) {
      const { ts } = team.platform.write(
        { chat: team.work, from: team.ben, text: "A notification" },
        {
          ...{ user: undefined, bot_id: "B9", bot_profile: { name: "Grafana" } },
          blocks: [{ type: "header", text: { type: "plain_text", text: "Disk full" } }],
          attachments: [{ fields: [{ title: "Host", value: "db1" }] }],
        },
      );
      return slackSays(team, text, {}, ts);
    },
  },
};

async function started(teamOf) {
  const team = await talkingTeam(() => "Read it", {}, teamOf);
  team.site.workflow("triage", [emit("say", "Started")]);
  team.site.workflow("gated", [emit("say", "Went through", { approval: true })]);
  const { app } = await team.site.gateway();
  await team.platform.connected();
  const requestOf = async (name) => {
    const [{ id }] = await app.store.runs.list({ name, limit: 1 });
    return (await app.store.runs.load(id)).run.inputs.user_message;
  };
  return { ...team, app, requestOf, heard: () => team.model.requests.map(({ text }) => text) };
}

describe.each(Object.entries(WAYS))("on %s", (_, { teamOf, head, forward, underAlert }) => {
  test("a forward comes with the question about it, as one message", async () => {
    const team = await started(teamOf);
    await forward(team, "The database is down.\nRoll back?", "what should we do?");
    await team.see("Read it");
    expect(team.heard()).toEqual([`Ada: what should we do?\n\n(${head}:)\n> The database is down.\n> Roll back?`]);
  });

  test("a forwarded /meta approve approves nothing", async () => {
    const team = await started(teamOf);
    await team.type(team.ada, "/meta gated");
    const [approve] = /\/meta approve \S+/.exec((await team.see(withButton("Approve"))).text);
    await forward(team, approve, "");
    await team.see("Read it");
    expect(team.heard()).toEqual([`Ada: (no words)\n\n(${head}:)\n> ${approve}`]);
    expect(await team.app.store.waits.askingIn(team.work, 2)).toHaveLength(1);
    await team.type(team.ada, approve);
    await team.see(/^Went through/);
  });

  test("a forward chooses no language, and suggests no answer", async () => {
    const team = await started(teamOf);
    const fields = [{ name: "city", type: "string", required: true, prompt: "Which city?" }];
    team.site.workflow("trip", [form("ask", fields, { nl_extract: true })]);
    await forward(team, "我们去 Lisbon，用中文", "/meta trip plan it");
    await team.see(withButton("Cancel"));
    await until(() => team.heard().length > 0);
    const [{ id }] = await team.app.store.runs.list({ name: "trip", limit: 1 });
    const { inputs } = (await team.app.store.runs.load(id)).run;
    expect(inputs).toMatchObject({ user_message: expect.stringContaining("> 我们去 Lisbon"), user_language: "en" });
    expect(team.heard()).toEqual(["plan it"]);
  });

  test("an alert comes along with a question or a command under it", async () => {
    const team = await started(teamOf);
    const alert = "(In reply to Grafana:)\n> Disk full\n> Host: db1";
    await underAlert(team, "is this bad?");
    await team.see("Read it");
    expect(team.heard()).toEqual([`Ada: is this bad?\n\n${alert}`]);
    await underAlert(team, "/meta triage");
    await team.see(/^Started/);
    expect(await team.requestOf("triage")).toBe(alert);
  });
});

test("on Telegram the quoted item of a list comes along, and a sticker is declined", async () => {
  const { platform, work, ada, see, heard } = await started(CHAT_PLATFORMS.Telegram);
  const reply_to_message = { message_id: 1, from: BOT, text: "1. Tag\n2. Push" };
  platform.send({ chat: work, from: ada, text: "drop this one" }, { reply_to_message, quote: { text: "2. Push" } });
  await see("Read it");
  platform.send({ chat: work, from: ada, text: "" }, { reply_to_message, sticker: {} });
  await see("I cannot use stickers.");
  expect(heard()).toEqual(["Ada: drop this one\n\n(Quoting Baton:)\n> 2. Push"]);
});

test.for(["/meta triage", "／meta triage", "\u200b/meta triage"])(
  "on Telegram %j in a quotation is no command, and reaches the model",
  async (text) => {
    const { platform, admin, heard } = await started(CHAT_PLATFORMS.Telegram);
    const chat = platform.directChat(admin);
    platform.send({ chat, from: admin, text }, { entities: [{ type: "blockquote", offset: 0, length: text.length }] });
    await platform.waitFor(chat, "Read it");
    expect(heard()).toEqual([text]);
  },
);

test("on Telegram a full-width command needs no mention in a group, and another bot's is left alone", async () => {
  const { platform, work, ada, see, heard } = await started(CHAT_PLATFORMS.Telegram);
  for (const text of ["／weather", "／meta＠OtherBot gated", `／ｍｅｔａ＠${BOT.username} triage ＯＫ`])
    platform.send({ chat: work, from: ada, text });
  await see(/^Started/);
  expect(heard()).toEqual([]);
  expect(platform.messages(work).filter(({ text }) => text.includes("gated"))).toEqual([]);
});

test.for(["forward_origin", "reply_to_message"])("on Telegram a photo comes along by %s", async (field) => {
  const { platform, admin, cleo, model } = await started(CHAT_PLATFORMS.Telegram);
  const chat = platform.directChat(admin);
  platform.files.set("shot", { bytes: JPEG, size: JPEG.length });
  const photo = [{ file_id: "shot" }];
  const fields = {
    forward_origin: { photo, forward_origin: { type: "user", sender_user: platform.user(cleo) } },
    reply_to_message: { reply_to_message: { message_id: 1, from: platform.user(cleo), photo } },
  };
  platform.send({ chat, from: admin, text: field === "forward_origin" ? "" : "what is this?" }, fields[field]);
  await platform.waitFor(chat, "Read it");
  expect(model.requests).toMatchObject([
    { pictures: [{ type: "image/jpeg", bytes: JPEG }], text: expect.stringMatching(/Cleo:\)\n> File: photo-\d+\.jpg/) },
  ]);
});

test("on Telegram a reply that quotes a part of a question is still its answer", async () => {
  const { platform, site, work, ada, type, see } = await started(CHAT_PLATFORMS.Telegram);
  site.workflow("ask", [
    form("ask", [{ name: "version", type: "string", required: true, prompt: "Which version?" }]),
    emit("say", "Got {{ inputs.collected.ask.version }}.", { depends_on: ["ask"] }),
  ]);
  await type(ada, "/meta ask");
  const { id, text } = await see("Which version?");
  const reply_to_message = { message_id: Number(id), from: BOT, text };
  platform.send({ chat: work, from: ada, text: "1.2" }, { reply_to_message, quote: { text: "version" } });
  expect((await see(/^Got/)).text).toBe("Got 1.2.");
});

test.each(["forward", "underAlert"])("Discord without the content intent says what it cannot read: %s", async (act) => {
  const team = await started(CHAT_PLATFORMS.Discord);
  await WAYS.Discord[act](team, "why?", "why?");
  await team.see("I cannot read the message that you point at.");
  await team.see("Read it");
  expect(team.heard()).toEqual(["Ada: why?"]);
});

describe("in a Slack thread", () => {
  test.each([
    ["is refused", { status: 500 }],
    ["hangs", "hang"],
  ])("the sender is told when the look-up of the first message %s, and Slack in time", async (_, fault) => {
    const team = await started(WAYS.Slack.teamOf);
    team.platform.interfere(({ method }) => (method === "conversations.replies" ? fault : undefined));
    await WAYS.Slack.underAlert(team, "/meta triage this");
    await team.see(/^Started/);
    await until(() => team.platform.ephemerals.some(({ text }) => text.includes("I cannot read the message")));
    expect(team.platform.deliveries).toMatchObject([{ attempt: 0, acknowledged: true }]);
    expect(await team.requestOf("triage")).toBe("this");
  });

  test("the model gets the first message and its file once", async () => {
    const team = await started(WAYS.Slack.teamOf);
    team.platform.files.set("F1", { name: "a.log", bytes: Buffer.from("log") });
    const { ts } = team.platform.write(
      { chat: team.work, from: team.cleo, text: "Broken" },
      { files: [{ id: "F1", name: "a.log" }] },
    );
    await slackSays(team, "why?", {}, ts);
    const first = await team.see("Read it");
    await slackSays(team, "and now?", {}, ts);
    await team.see("Read it", { after: first });
    expect(team.heard()).toEqual([
      expect.stringMatching(/^Ada: why\?\n\n\(In reply to Cleo:\)\n> Broken\n> File: a\.log\n\(Attached.*a\.log\)$/),
      "Ada: and now?",
    ]);
  });

  test("/meta group add does not take whoever began it", async () => {
    const team = await started(WAYS.Slack.teamOf);
    const { ts } = team.platform.write({ chat: team.work, from: team.cleo, text: "Hello" });
    const { notice } = await team.type(team.admin, "/meta group add admins", { thread: ts });
    expect(notice).toMatch(/mention/i);
    const access = await team.app.access.current();
    expect(access.actor(access.person(team.cleo)).groups).toEqual([]);
  });
});
