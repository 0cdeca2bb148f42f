/** The commands that start a run or act on one. */

import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { UsageError } from "../../../base/errors.ts";
import { LIMITS, megabytes } from "../../../base/limits.ts";
import { platformOf } from "../../../channel/inbound.ts";
import { OPERATOR, TERMINAL } from "../../../channel/operators.ts";
import { plainText } from "../../../channel/plain.ts";
import { blockedText } from "../../../chat/cards/catalog.ts";
import { undoLines, undoReport } from "../../../chat/cards/ending.ts";
import { RunView } from "../../../chat/cards/view.ts";
import { words } from "../../../chat/cards/words.ts";
import type { Incoming } from "../../../engine/attach.ts";
import type { Launch, Planned } from "../../../engine/launcher.ts";
import type { Blocked, Caller } from "../../../engine/planner.ts";
import { hasEnded } from "../../../machine/state.ts";
import { idFault } from "../../../services/platforms.ts";
import { GATEWAY_LOCK } from "../../../store/locks.ts";
import type { Loaded } from "../../../store/runs.ts";
import type { Plan } from "../../../workflow/plan.ts";
import { App } from "../../app.ts";
import { type RunJson, replayJson, runJson } from "../../json/run.ts";
import { jsonPieces } from "../../json/stream.ts";
import { configOf, requireRun, withStore } from "../context.ts";
import { type Common, EXIT, print, printPieces, remark, report, table } from "../output.ts";
import { Script, type ScriptOptions } from "../script.ts";
import { waitHints } from "../wait-hints.ts";

const inTerminal = (chat: string) => platformOf(chat) === "terminal";

/** A chat's runs are the gateway's to work on, with its environment and its secrets. */
async function withApp(options: Common, chat: string, use: (app: App, caller: Caller) => Promise<void>): Promise<void> {
  const app = new App(configOf(options), { works: inTerminal(chat), unheard: TERMINAL.chat, print: remark });
  try {
    await app.open();
    const access = await app.access.current();
    await use(app, { access, actor: access.actor(OPERATOR), chat: access.current(chat) });
  } finally {
    await app.stop();
  }
}

async function withRun(
  id: string,
  options: Common,
  use: (app: App, caller: Caller, loaded: Loaded) => Promise<void>,
): Promise<void> {
  const loaded = await withStore(configOf(options), (store) => requireRun(store, id));
  await withApp(options, loaded.run.origin.place.chat, (app, caller) => use(app, caller, loaded));
}

function cleared<Allowed extends Plan | Planned>(verdict: Allowed | Blocked): Allowed {
  if ("code" in verdict)
    throw new UsageError(plainText(blockedText(words.en, verdict)).replace("/meta list", '"baton skills list"'));
  return verdict;
}

/** Whether some process will work on the run, so that there is something to wait for. */
async function willBeWorked(app: App): Promise<boolean> {
  return app.engine.worker !== undefined || app.store.locks.isHeld(GATEWAY_LOCK);
}

async function start(app: App, plan: Plan, options: Common & ScriptOptions, launch: Launch): Promise<void> {
  const script = new Script(plan, options);
  if (!script.isEmpty && !(await willBeWorked(app)))
    throw new UsageError("No gateway is running, so nobody would ask for --answer or --approve. Start it first.");
  const { run } = cleared(await app.launcher.start(launch));
  await follow(app, run.id, script, options);
}

async function follow(app: App, id: string, script: Script, options: Common): Promise<void> {
  await app.lookAfter(app.engine.worker === undefined ? undefined : { run: id });
  const loaded = await script.follow(app, id, () => willBeWorked(app));
  const json = await runJson(app.store, loaded);
  const asks = json.waits.length > 0;
  if (options.json) await printPieces(jsonPieces(app.store, loaded, json, 2));
  else print(json.final_text);
  if (!options.json || (json.status === "running" && !asks))
    for (const line of remarksOn(json, new RunView(loaded, await app.access.current(), words.en))) remark(line);
  process.exitCode = asks ? EXIT.waiting : json.status === "ok" || json.status === "running" ? EXIT.ok : EXIT.failed;
}

function remarksOn({ id, status, error, failed_step, files }: RunJson, view: RunView): string[] {
  const state = {
    running: [`Run ${id} is left to the gateway, which works on it whenever it is running.`, ...waitHints(view)],
    failed: [`Run ${id} failed at step ${failed_step}: ${error}`],
    ok: [],
    awaiting_user: [`Run ${id} is waiting for a person.`, ...waitHints(view)],
  };
  return [
    ...files.map(({ path }) => `File: ${path}`),
    ...(status in state ? state[status as keyof typeof state] : [`Run ${id}: ${error}`]),
    ...undoLines(words.en, undoReport(view)).map((block) => plainText([block])),
  ];
}

function incoming(path: string): Incoming {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new UsageError(`--file ${path}: there is no such file.`);
  if (stat.size > LIMITS.fileBytes)
    throw new UsageError(`--file ${path}: it is larger than ${megabytes(LIMITS.fileBytes)}.`);
  return { name: basename(path), read: () => readFile(path) };
}

export async function run(
  name: string,
  said: string[],
  options: Common & ScriptOptions & { chat?: string; file?: string[] },
): Promise<void> {
  const { chat = TERMINAL.chat } = options;
  const fault = idFault(chat);
  if (fault) throw new UsageError(`--chat ${chat}: ${fault}`);
  await withApp(options, chat, async (app, caller) => {
    const { planner } = app;
    // On Telegram a direct chat has its person's id.
    if (chat !== TERMINAL.chat && !caller.access.admits(caller.chat, caller.chat, true)) {
      throw new UsageError(
        `--chat ${chat}: that chat is not admitted. Add it to access.chats, or type "/meta allow" there.`,
      );
    }
    const plan = cleared(await planner.clear(name, await planner.catalog(caller), caller));
    const files = (options.file ?? []).map(incoming);
    await start(app, plan, options, { subject: { kind: "workflow", plan }, caller, request: said.join(" "), files });
  });
}

export async function resume(id: string, options: Common & ScriptOptions): Promise<void> {
  await withRun(id, options, async (app, _asker, { plan, run }) => {
    if (hasEnded(run))
      throw new UsageError(
        `Run ${run.id} has ended (${run.status}).${run.status === "ok" ? "" : ` "baton runs replay ${run.id}" tries it again.`}`,
      );
    await follow(app, run.id, new Script(plan, options), options);
  });
}

export async function replay(
  id: string,
  options: Common & ScriptOptions & { dryRun?: boolean; current?: boolean },
): Promise<void> {
  await withRun(id, options, async (app, caller, earlier) => {
    const launch = { subject: { retry: earlier, current: options.current }, caller };
    const { plan, run: retry } = cleared(await app.launcher.preview(launch));
    const outdated = await app.launcher.isOutdated(earlier, caller);
    if (outdated && !options.current && !options.json)
      remark(
        `${plan.name} has changed since that run. This retry uses it as it was, and --current would use it as it is now.`,
      );
    if (!options.dryRun) return start(app, plan, options, launch);

    const json = replayJson(plan, retry, outdated);
    const rows = json.steps.map((step) => [
      step.action,
      step.id,
      step.asks.length > 0 ? `asks first: ${step.asks.join(", ")}` : "",
    ]);
    report(options, json, () => table(rows));
  });
}

export async function cancel(id: string, options: Common): Promise<void> {
  await withRun(id, options, async (app, { actor }, { plan, run }) => {
    const change = await app.engine.send(run.id, { type: "cancel", by: actor }, () => []);
    if (change?.refusal?.code === "undoing")
      throw new UsageError(`Run ${run.id} is undoing its steps, which cannot be cancelled.`);
    if (change?.refusal) throw new UsageError(`Run ${run.id} has already ended (${change.state.status}).`);
    // An undo that has just begun in this process is seen through.
    if (app.engine.active.has(run.id)) await new Script(plan, {}).follow(app, run.id, async () => true);
    const latest = await requireRun(app.store, run.id);
    const json = await runJson(app.store, latest);
    if (options.json) return printPieces(jsonPieces(app.store, latest, json, 2));
    print(
      hasEnded(json)
        ? `Run ${run.id} is cancelled.`
        : `Run ${run.id} is cancelled, and ends once its steps are undone.`,
    );
  });
}
