/** An upgrade loses nothing. Every migration must keep these true. */
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Store } from "../../src/store/store.ts";
import { calling } from "../features/conversation/talking.ts";
import { releasedTeam } from "../released/home.ts";
import { withButton } from "../support/team.ts";

const acts = ({ history }) => history.filter(({ by }) => by).map(({ type, by_name }) => `${type} by ${by_name}`);

test("a finished run keeps its steps, its record and its published file", async () => {
  const { site, ada, work, shown, clock } = await releasedTeam();
  const run = await shown("report");
  expect(run).toMatchObject({
    status: "ok",
    chat: work,
    requester: ada,
    request: "third quarter",
    final_text: "The report is ready",
    files: [{ name: "report.md" }],
    steps: [
      { id: "write", status: "ok", input: { path: "report.md", content: "# Report\nthird quarter" } },
      { id: "publish", status: "ok", output: "Published report.md (22 bytes)" },
      { id: "say", status: "ok", output: "The report is ready" },
    ],
    history: [{ type: "launched", by: ada }, { type: "ended" }],
  });
  expect(readFileSync(run.files[0].path, "utf8")).toBe("# Report\nthird quarter");

  const { url, token } = await site.gateway({ clock });
  const download = await fetch(`${url}/api/runs/${run.id}/files/0`, { headers: { authorization: `Bearer ${token}` } });
  expect(await download.text()).toBe("# Report\nthird quarter");
  expect((await site.cli(["skills", "search", "third quarter", "--json"])).json[0].name).toBe("report");
});

test("a stored run is found by its name and its request, and not by the rest of its inputs", async () => {
  const store = Store.open((await releasedTeam()).site.config());
  onTestFinished(() => store.close());
  const found = async (search) => (await store.runs.list({ search, limit: 9 })).map(({ name }) => name);
  expect([await found("Third repo"), await found("english")]).toEqual([["report"], []]);
});

test("an open form keeps its first answer, and its old button gives the second", async () => {
  const { site, platform, ada, see, clock } = await releasedTeam();
  const question = await see("What pace?");
  await site.gateway({ clock });
  await platform.click(question, "brisk", { from: ada });
  await see("Booked Porto, brisk");
});

test("half a quorum keeps its vote, and one more on the old card ships what was shown", async () => {
  const { site, platform, ben, cleo, see, shown, clock } = await releasedTeam();
  const card = await see("Approved so far by Ben");
  await site.gateway({ clock });
  expect((await platform.click(card, "Approve", { from: ben })).notice).toBe("Your approval is already counted.");
  // The old Baton was told in the chat that Cleo is a lead.
  await platform.click(card, "Approve", { from: cleo });
  await see("Build 7 is out");
  await see(({ id, buttons }) => id === card.id && buttons.length === 0);
  const run = await shown("release");
  expect(site.lines(`home/runs/${run.id}/workspace/shipped.txt`)).toEqual(["build 7"]);
  expect(acts(run).filter((act) => act.startsWith("approved"))).toEqual(["approved by Ben", "approved by Cleo"]);
});

test("a step in doubt runs again only when its old Retry button is pressed", async () => {
  const { site, platform, ops, admin, see, shown, clock } = await releasedTeam();
  const question = await platform.waitFor(ops, withButton("Mark done"));
  await site.gateway({ clock });
  const { id, steps } = await shown("upgrade");
  const runs = () => site.lines(`home/runs/${id}/workspace/migrated.txt`).length;
  expect([steps[0].status, steps[0].error, runs()]).toEqual(["in_doubt", expect.stringContaining("timed out"), 1]);
  await platform.click(question, "Retry", { from: admin });
  await see("Upgraded: Migrated");
  expect(runs()).toBe(2);
});

test("a schedule starts its run at the next tick", async () => {
  const { site, platform, work, admin, type, see, clock } = await releasedTeam();
  const after = platform.messages(work).at(-1);
  await site.gateway({ clock });
  await type(admin, "/meta schedule");
  await see(/0 9 1 1 \*.*Europe\/Lisbon/s, { after });
  clock.jump(Date.UTC(new Date(clock.now()).getUTCFullYear() + 1, 0, 1, 9) - clock.now());
  const { file } = await see((message) => message.file?.name === "report.md", { after });
  expect(file.bytes.toString()).toBe("# Report\nthe new year");
});

test("a conversation goes on with its history and its attachment", async () => {
  const readAttachment = (request) =>
    calling(["read_file", { path: /attachments\/\w+\/plan\.txt/.exec(request.turns[0].text)?.[0] }])(request);
  const { site, model, ada, mention, see, clock } = await releasedTeam(readAttachment);
  await site.gateway({ clock });
  await mention(ada, "when do we launch?");
  await see("Launch on Tuesday.");
  expect(model.requests[0].turns.map(({ text }) => text)).toEqual([
    expect.stringContaining("Ada: keep this plan in mind"),
    "I have noted the plan.",
    "Ada: when do we launch?",
  ]);
});

test("a prompt or a plan that was used stays used, until it is as old as a called-off key that is pruned", async () => {
  const [keys, now] = [["request:0123456789", "composed:abcdefghjk", "invoke:mnpqrstvwx:report"], Date.now()];
  const rows = keys.map((key) => `INSERT INTO inbox (key, at) VALUES ('${key}', ${now});`);
  const store = Store.open((await releasedTeam(undefined, {}, rows.join("\n"))).site.config());
  onTestFinished(() => store.close());
  await store.commit([store.keys.calledOff("off", now), store.keys.used("run", { runId: "a", digest: "" })], false);
  const keptAfter = async (before) => {
    await store.commit(store.retention.bookkeepingDropped(before), false);
    return Promise.all([...keys, "off", "run"].map(async (key) => (await store.keys.get(key)) !== undefined));
  };
  expect(await keptAfter(now)).toEqual([true, true, true, true, true]);
  expect(await keptAfter(now + 1)).toEqual([false, false, false, false, true]);
});

test("a wait for the day's budget is still told from one for a run's", async () => {
  const rows = ["day", "run"].map(
    (scope) =>
      `INSERT INTO waits (run_id, number, open_in, opened_at, state) VALUES ('${scope}', 0, 'telegram:1', 1, '{"kind":"budget","scope":"${scope}"}');`,
  );
  const store = Store.open((await releasedTeam(undefined, {}, rows.join("\n"))).site.config());
  onTestFinished(() => store.close());
  expect((await store.waits.heldByDayBudget()).map(({ runId }) => runId)).toEqual(["day"]);
});
