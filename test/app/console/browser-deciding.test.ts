import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { FakeTelegram } from "../../fakes/telegram.ts";
import { chat, emit, exec, form, until } from "../../support/site.ts";
import { withButton } from "../../support/team.ts";
import { newConsole } from "./browser.ts";
import { expectSound, soon } from "./pages.ts";
import { addWorkflows, modelFor } from "./workflows.ts";

const GATED = [emit("say", "Hello", { approval: true })];

describe("on a run's page", () => {
  test("a form is filled in and a step approved", async (context) => {
    const { site, page, button, start, signIn, visit, launch } = await newConsole(context);
    addWorkflows(site);
    await start();
    const id = await launch("ship", "awaiting_user");
    await signIn();
    await visit(`runs/${id}`);
    await button("Fill in").waitFor();
    expect(await button(/^Cancel/).allInnerTexts()).toEqual(["Cancel run"]);
    await button("Fill in").click();
    await page.getByLabel("Which version?").fill("1.2.0");
    await page.getByLabel("Which track?").selectOption("beta");
    await page.getByLabel("How many servers?").fill("99");
    await page.keyboard.press("Enter");
    await page.locator("dialog [aria-invalid=true]:focus").fill("3");
    await page.keyboard.press("Enter");
    await page.getByRole("region", { name: "Deploy waits for approval" }).getByText("1.2.0").first().waitFor();
    await button("Approve").click();
    await page.locator(".heading").getByText("Done").waitFor();
    expect(site.lines("deployed")).toEqual(["1.2.0"]);
  });

  test("a budget is topped up, and a doubt settled", async (context) => {
    const { models } = await modelFor(() => "A draft");
    const prices = { "main/large": { input: 1000, output: 2000 } };
    const settings = { models: { ...models, prices }, budgets: { per_run_usd: 0.015 } };
    const { site, page, button, start, signIn, visit, launch } = await newConsole(context, settings);
    site.script("hang", "echo begun >> begun; sleep 60");
    site.workflow("write", [
      chat("draft", "Write it"),
      chat("polish", "Polish it", { depends_on: ["draft"] }),
      exec("post", "hang", { depends_on: ["polish"] }),
    ]);
    const gateway = await start();
    const id = await launch("write", "awaiting_user");
    await signIn();
    await visit(`runs/${id}`);
    await button(/^Top up/).click();
    await until(() => site.lines("begun").length > 0);
    await gateway.kill();
    await start();
    await button("Mark done").waitFor();
    await expectSound(page);
    await button("Mark done").click();
    await page.locator(".heading").getByText("Done").waitFor();
    expect(site.lines("begun")).toHaveLength(1);
  });

  test("a question of another platform is answered, and a gate for others says so", async (context) => {
    const platform = await FakeTelegram.start();
    context.onTestFinished(() => platform.close());
    const [work, lead] = [platform.chat(1), platform.person(1)];
    const { site, page, api, button, start, signIn, visit } = await newConsole(context, {
      channels: { telegram: { ...platform.settings(), pacing: false } },
      access: { chats: [work], groups: { leads: [lead] } },
    });
    site.workflow("post", [
      form("ask", [{ name: "note", type: "string", required: true, prompt: "Which note?" }]),
      emit("say", "{{ data.ask.note }}", { depends_on: ["ask"], approval: { by: "leads" } }),
    ]);
    await start();
    await platform.connected();
    const { id } = await api("runs", { name: "post", chat: work });
    await signIn();
    await visit(`runs/${id}`);
    const note = `${"All is well. ".repeat(600)}The end.`;
    await button("Fill in").click();
    await page.getByLabel("Which note?").fill(note);
    await button("Submit").click();
    await platform.waitFor(work, "Which note? → All is well.");

    const card = page.getByRole("region", { name: "waits for approval" });
    await card.getByText(/^You cannot answer this\. It is waiting for .*leads/).waitFor();
    expect(await button(/^(Approve|Reject)$/).count()).toBe(0);
    const [download] = await Promise.all([page.waitForEvent("download"), card.getByRole("link").click()]);
    expect(readFileSync(await download.path(), "utf8")).toContain(note);
    await expectSound(page);
    await platform.click(await platform.waitFor(work, withButton("Approve")), "Approve", { from: lead });
    await card.waitFor({ state: "detached" });
  });

  test("a refusal is shown, and the reason kept, when someone else has decided first", async (context) => {
    const { site, page, api, button, start, signIn, visit, launch } = await newConsole(context);
    site.workflow("gated", GATED);
    await start();
    const id = await launch("gated", "awaiting_user");
    await signIn();
    await visit(`runs/${id}`);
    await button("Reject").click();
    await page.getByLabel("Reason").fill("Not today");
    await api("chat/operator/messages", { text: `/meta approve ${(await api(`runs/${id}`)).waits[0].code}` });
    await page.locator(".heading").getByText("Done").waitFor();
    await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
    await page.getByRole("dialog").getByRole("alert").getByText("Approved by").waitFor();
    expect(await page.getByLabel("Reason").inputValue()).toBe("Not today");
    await expectSound(page);
    await button("Close").click();
    await page.getByRole("alert").getByText("Approved by").waitFor();
  });
});

test("Reject does nothing until it is confirmed, with or without a reason", async (context) => {
  const { site, page, api, button, start, signIn, visit, launch } = await newConsole(context);
  site.workflow("gated", GATED);
  await start();
  const id = await launch("gated", "awaiting_user");
  await signIn();
  const confirm = () => page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  await button("Reject").click();
  await page.getByRole("dialog", { name: "Reject gated?" }).waitFor();
  await button("Close").click();
  expect((await api(`runs/${id}`)).status).toBe("awaiting_user");

  await button("Reject").click();
  await page.getByLabel("Reason").fill("x".repeat(4001));
  await confirm();
  await page.getByRole("dialog").getByText("Nothing was decided").waitFor();
  await page.getByLabel("Reason").fill("Wrong branch");
  await confirm();
  await page.getByRole("article").filter({ hasText: "Rejected by" }).getByText("Wrong branch").first().waitFor();

  await visit(`runs/${await launch("gated", "awaiting_user")}`);
  await page.getByRole("region", { name: "waits for approval" }).getByRole("button", { name: "Reject" }).click();
  await confirm();
  await page.locator(".heading").getByText("Rejected").waitFor();
});

test("every copy of a card shows the outcome", async (context) => {
  const { site, page, button, start, signIn, say, launch } = await newConsole(context);
  site.workflow("gated", GATED);
  await start();
  const id = await launch("gated", "awaiting_user");
  await signIn();
  await say(`/meta status ${id}`);
  await soon(() => button("Approve").count()).toBe(2);
  await button("Approve").last().click();
  await soon(() => page.getByRole("article").filter({ hasText: "✓ Approved by" }).count()).toBe(2);
  expect(await button("Approve").count()).toBe(0);
});
