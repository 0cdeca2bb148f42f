import { expect, test } from "vitest";
import { calling, talkingTeam } from "../features/conversation/talking.ts";
import { tool } from "../support/installation.ts";
import { emit, exec, until } from "../support/site.ts";
import { withButton } from "../support/team.ts";

const GROUP = "telegram:-4001";

async function group(script = undefined) {
  const team = await talkingTeam(script, ({ ben, cleo }) => ({
    access: { chats: [GROUP], groups: { leads: [ben, cleo] } },
  }));
  team.site.script("slow", "echo began > ledger; until [ -e go ]; do sleep 0.05; done");
  const { app } = await team.site.gateway();
  const send = (chat, from, text) => team.platform.command({ chat, from, text });
  async function move() {
    const to = team.platform.migrate(GROUP);
    await until(async () => (await app.access.current()).current(GROUP) === to);
    return to;
  }
  return { ...team, app, send, move };
}

test("a gate is still found by a typed /approve after a vote in the supergroup", async () => {
  const { platform, site, ada, ben, cleo, send, move } = await group();
  site.workflow("gated", [emit("say", "Went through", { approval: { by: "leads", count: 2 } })]);
  await send(GROUP, ada, "/meta gated");
  await platform.waitFor(GROUP, withButton("Approve"));
  const supergroup = await move();
  await platform.click(await platform.waitFor(supergroup, withButton("Approve")), "Approve", { from: ben });
  await send(supergroup, cleo, "/meta approve");
  const hint = await platform.waitFor(supergroup, /meta approve CODE|Nothing is waiting/);
  expect(hint.text).not.toContain("Nothing is waiting");
  const { text } = await platform.waitFor(supergroup, withButton("Approve"));
  await send(supergroup, cleo, /\/meta approve \S+/.exec(text)[0]);
  await platform.waitFor(supergroup, /^Went through/);
});

test("a run that works through the move keeps its notes, and asks in the supergroup by the old id", async () => {
  const { platform, site, app, ada, send, move } = await group();
  site.workflow("flow", [
    tool("early", "memory_save", { content: "tea before" }),
    exec("work", "slow", { depends_on: ["early"] }),
    tool("late", "memory_save", { content: "tea after" }, { depends_on: ["work"] }),
    tool("find", "memory_search", { query: "tea" }, { depends_on: ["late"] }),
    emit("say", "{{ outputs.find }}", { depends_on: ["find"], approval: { by: "leads", chat: GROUP } }),
  ]);
  await send(GROUP, ada, "/meta flow");
  await until(() => site.lines("ledger").length > 0);
  const supergroup = await move();
  site.write("go", "");
  const { text } = await platform.waitFor(supergroup, withButton("Approve"));
  expect([text.includes("tea before"), text.includes("tea after")]).toEqual([true, true]);
  expect(await app.store.memory(supergroup).search("tea", 5)).toHaveLength(2);
  expect(await app.store.waits.askingIn(supergroup, 5)).toHaveLength(1);
  for (const chat of [GROUP, supergroup]) expect(await app.store.runs.list({ chat, limit: 5 })).toHaveLength(1);
});

test("the conversation, its files and the schedules come along", async () => {
  const write = calling(["write_file", { path: "list.md", content: "oolong" }]);
  const read = calling(["read_file", { path: "list.md" }]);
  const { platform, site, model, ada, admin, mention, send, move } = await group((request) =>
    (JSON.stringify(request.turns).includes("read it") ? read : write)(request),
  );
  site.workflow("daily", [emit("say", "Morning")]);
  await send(GROUP, admin, '/meta schedule add daily "0 9 1 1 *"');
  await mention(ada, "keep a list", { chat: GROUP });
  await platform.waitFor(GROUP, /^Result:/);
  const supergroup = await move();
  await mention(ada, "read it", { chat: supergroup });
  await platform.waitFor(supergroup, "Result: oolong");
  expect(JSON.stringify(model.requests.at(-1).turns)).toContain("keep a list");
  await send(supergroup, ada, "/meta schedule");
  await platform.waitFor(supergroup, "0 9 1 1 *");
});
