import { describe, expect, onTestFinished, test } from "vitest";
import { HOUR } from "../../src/base/clock.ts";
import { JumpingClock } from "../fakes/jumping-clock.ts";
import { startModel } from "../fakes/model.ts";
import { CHAT_PLATFORMS } from "../support/platforms.ts";
import { chat, until } from "../support/site.ts";
import { withButton } from "../support/team.ts";

/** A team whose first run has spent the day's budget. Later calls cost next to nothing. */
async function spentDay(newTeam, settingsFor = (_people) => ({})) {
  const model = await startModel(({ text }) => ({
    text: `Wrote ${text}`,
    usage: { input: 1, output: text === "dear" ? 9e6 : 1 },
  }));
  onTestFinished(() => model.close());
  const models = { ...model.settings(), prices: { "main/large": { input: 0, output: 1 } } };
  const team = await newTeam((people) => ({ models, budgets: { per_day_usd: 5 }, ...settingsFor(people) }));
  const { site, platform, ada, type, see } = team;
  site.workflow("note", [chat("write", "{{ inputs.user_message }}")]);
  site.skill("guide", {}, "Answer.");
  const clock = new JumpingClock("2030-03-01T10:30:00Z");
  const { store } = (await site.gateway({ clock })).app;
  await type(ada, "/meta run note dear");
  await see("Wrote dear");
  /** Resolves once that many runs wait, and all that there is to say has been said. */
  const held = (count) =>
    until(
      async () =>
        (await store.waits.heldByDayBudget()).length === count &&
        (await store.inbox.pending()).length + (await store.alerts.unsent(1)).length === 0 &&
        (await store.outbox.chats()).length === 0,
    );
  const cards = (where = team.work) => platform.messages(where).filter(withButton("Top up"));
  return { ...team, model, clock, store, held, cards };
}

/** A thread under a message of the work chat, or a topic. */
const THREADS = { Telegram: ["71", "72"], "Slack by socket": ["1700000000.000071", "1700000000.000072"] };

describe.for(Object.entries(CHAT_PLATFORMS))("on %s", ([name, newTeam]) => {
  test("further messages add nothing to the chat, in any thread, and are not answered later", async () => {
    const { platform, model, work, ada, ben, admin, type, see, held, cards } = await spentDay(newTeam);
    const threads = THREADS[name] ?? [];
    await type(ada, "/skill guide held");
    await held(1);
    const before = platform.messages(work).length;
    for (const thread of [undefined, undefined, ...threads]) await type(ben, "/skill guide away", { thread });
    await type(ben, "/meta runs");
    await see(/note/, { after: cards()[0] });
    await held(1);
    expect([cards().length, platform.messages(work).length]).toEqual([1, before + 1]);
    expect(cards()[0].text).toContain("I do not take up new messages");

    await platform.click(cards()[0], "Top up", { from: admin });
    await see(/Wrote .*Ada: held/s);
    await type(ada, "/skill guide again");
    await see(/Wrote .*Ada: again/s);
    expect(model.requests.map(({ text }) => text.split("\n").at(-1))).toEqual(["dear", "Ada: held", "Ada: again"]);
  });

  test("workflows share one card, which outlasts the cancelling of one of them", async () => {
    const { platform, ops, ada, admin, type, see, store, held, cards } = await spentDay(newTeam);
    const [first, second] = THREADS[name] ?? [];
    for (const [i, thread] of [first, second, undefined].entries()) {
      await type(ada, `/meta run note n${i}`, { thread });
      await held(i + 1);
    }
    await type(ada, `/meta cancel ${(await store.waits.heldByDayBudget()).at(-1).runId}`);
    await held(2);
    expect([cards().length, cards(ops).length]).toEqual([1, 1]);
    await platform.click(cards()[0], "Top up", { from: admin });
    await Promise.all([see("Wrote n0"), see("Wrote n1")]);
    await held(0);
    expect([cards(), cards(ops)]).toEqual([[], []]);
  });

  test("so do schedules that fall due together, and hours apart", async () => {
    const { ops, clock, held, cards } = await spentDay(newTeam, ({ work, ada }) => ({
      schedules: ["30 11 * * *", "30 11 1 * *", "30 14 * * *"].map((cron) => ({
        ...{ cron, skill: "note", request: cron, chat: work, owner: ada },
      })),
    }));
    clock.jump(HOUR);
    await held(2);
    clock.jump(3 * HOUR);
    await held(3);
    expect([cards().length, cards(ops).length]).toEqual([1, 1]);
  });
});
