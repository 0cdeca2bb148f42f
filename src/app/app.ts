/** The only file that wires the parts together. Each part is handed the app, and its type says which members it uses. */

import { dirname } from "node:path";
import { type Clock, HOUR, SECOND, systemClock } from "../base/clock.ts";
import { FairQueue } from "../base/fair-queue.ts";
import { createLog, type Log } from "../base/log.ts";
import { type Redact, redactor } from "../base/redact.ts";
import { Routine } from "../base/routine.ts";
import { formatProblem } from "../base/source/problem.ts";
import type { Adapter } from "../channel/adapter.ts";
import { type InboundFile, platformOf } from "../channel/inbound.ts";
import { isBuiltIn } from "../channel/operators.ts";
import { dispatchAlerts } from "../chat/alerts.ts";
import { words } from "../chat/cards/words.ts";
import { Outbox, type Serves } from "../chat/delivery/outbox.ts";
import { Flood } from "../chat/flood.ts";
import { TurnLoop } from "../chat/loop.ts";
import { followMove } from "../chat/move.ts";
import { narrator } from "../chat/narrator.ts";
import { Dispatcher } from "../chat/route.ts";
import { Rush } from "../chat/rush.ts";
import { Engine } from "../engine/engine.ts";
import { FileLimits } from "../engine/file-limits.ts";
import { Launcher } from "../engine/launcher.ts";
import { Planner } from "../engine/planner.ts";
import { type Duty, Recovery } from "../engine/recovery.ts";
import { performStep } from "../engine/steps/attempt.ts";
import { checkAct } from "../engine/steps/check.ts";
import type { Act, Demands, Executor, Executors, Prepared, StepContext } from "../engine/steps/context.ts";
import { writeFinalText } from "../engine/steps/final-text.ts";
import { WorkspaceLeases } from "../engine/steps/workspace-leases.ts";
import { WORDING } from "../engine/wording.ts";
import { authoringTools } from "../features/authoring/compose.ts";
import { Review } from "../features/authoring/review.ts";
import { suggestProposals } from "../features/authoring/suggestions.ts";
import type { OpenSandbox } from "../features/skill-tests/sandbox.ts";
import type { Run } from "../machine/state.ts";
import { AccessSource } from "../services/access/source.ts";
import type { Models } from "../services/models/model.ts";
import { createModels } from "../services/models/providers.ts";
import type { Budgets } from "../services/models/settings.ts";
import { unpricedUses } from "../services/models/unpriced.ts";
import { capabilitiesOf } from "../services/platforms.ts";
import { LiveOutput } from "../services/process/live-output.ts";
import { runProcess } from "../services/process/run.ts";
import type { System } from "../services/readiness.ts";
import { Router } from "../services/router/router.ts";
import { parsers } from "../services/threads/thread.ts";
import type { Authoring } from "../services/tools/authoring.ts";
import { Logins } from "../services/tools/mcp/oauth/logins.ts";
import { McpServers } from "../services/tools/mcp/servers.ts";
import { StoreError } from "../store/errors.ts";
import { makeHome } from "../store/home.ts";
import { Store } from "../store/store.ts";
import type { Step } from "../workflow/step.ts";
import type { Config } from "./config/load.ts";
import { secretsOf } from "./config/secrets.ts";
import { BUILTINS, COMMANDS, EXECUTORS, FEATURES } from "./features.ts";
import { Channels } from "./ops/channels.ts";
import { type SandboxOptions, sandboxes } from "./sandbox.ts";

/** An MCP server's relative paths start where the configuration's do. */
export function serverParts({ env, file, cwd }: Config): { env: NodeJS.ProcessEnv; dir: string } {
  return { env, dir: file ? dirname(file) : cwd };
}

export interface AppOptions {
  /** Whether this process runs steps. One that does not leaves them to the gateway. */
  works: boolean;
  /** Chats that nobody reads, for which no cards are made. */
  unheard?: string;
  /** Shows what a `notify` step says there. */
  print?(text: string): void;
  /** A gateway. It logs JSON lines for a collector, at the configured level, instead of warnings for a person. */
  service?: boolean;
  clock?: Clock;
  writeLog?(line: string): void;
  /** For a test of a skill. Its database is a file in its home that nobody needs after a crash. */
  sandbox?: SandboxOptions;
}

/** How soon one process notices what another has written, and that a deadline has come. */
const TICK = SECOND / 4;
/** How soon it notices that another process has died. */
const SWEEP = 2 * SECOND;
const OUTAGE_LOGGED_EVERY = 10 * SECOND;

export class App {
  readonly config: Config;
  readonly home: string;
  readonly budgets: Budgets;
  readonly clock: Clock;
  readonly redact: Redact;
  readonly log: Log;
  readonly store: Store;
  readonly access: AccessSource;
  readonly planner: Planner;
  readonly system: System;
  readonly models: Models;
  readonly programs: FairQueue;
  readonly router: Router;
  readonly mcp: McpServers;
  readonly leases: WorkspaceLeases;
  readonly engine: Engine;
  readonly launcher: Launcher;
  readonly review: Review;
  readonly dispatcher: Dispatcher<App>;
  readonly outbox: Outbox;
  readonly channels: Channels;
  readonly turns: TurnLoop;
  readonly sandbox: OpenSandbox;
  readonly rush = new Rush();
  readonly commands = COMMANDS;
  readonly builtins = BUILTINS;
  readonly runProcess = runProcess;
  readonly liveOutput = new LiveOutput();
  /** The one-time code that makes the first admin. */
  claimCode: string | undefined;
  readonly #options: AppOptions;
  /** The outcomes of calls to platforms, by `channel outcome`, for metrics. */
  readonly deliveries = new Map<string, number>();
  readonly #routines: Routine[] = [];
  #outageLoggedAt = -Infinity;
  #stopping = false;

  constructor(config: Config, options: AppOptions) {
    const { clock = systemClock, service = false, writeLog = (line) => process.stderr.write(line) } = options;
    const logins = new Logins(config);
    const redact = redactor(secretsOf(config), () => logins.secrets());
    const level = service || config.log.level !== "info" ? config.log.level : "warn";
    const log = createLog({ level, redact, plain: !service, write: writeLog });
    const store = options.sandbox ? Store.throwaway(config.home) : Store.open(config);
    if (options.works) makeHome(config.home);

    this.#options = options;
    [this.config, this.home, this.budgets] = [config, config.home, config.budgets];
    [this.clock, this.redact, this.log, this.store] = [clock, redact, log, store];
    this.access = new AccessSource(config, store);
    this.planner = new Planner(config, (problem) =>
      // Whoever asks for a broken skill is told why. Nobody asks for a broken group.
      log[service || !problem.file.endsWith(".md") ? "warn" : "debug"]({}, formatProblem(problem)),
    );
    this.system = this.planner.system;
    this.system.unpriced = unpricedUses(config, clock.now());
    this.models = createModels(config.models, { clock, log, callsAtOnce: config.limits.model_calls });
    this.programs = new FairQueue(config.limits.programs);
    this.router = new Router(config, log);
    this.mcp = new McpServers(config.mcp, { ...serverParts(config), clock, log, logins });
    this.leases = new WorkspaceLeases(store, config);
    this.channels = new Channels(this);
    this.engine = new Engine({
      ...{ store, clock, log, narrate: narrator(FEATURES, this), access: () => this.access.current() },
      home: config.home,
      worker: options.works ? store.locks.announce() : undefined,
      shares: service && store.queue !== undefined,
      releases: service || options.sandbox !== undefined,
      performer: { step: (job) => performStep(job, this), finalText: (job) => writeFinalText(job, this) },
    });
    this.launcher = new Launcher(this);
    this.sandbox = sandboxOf(config);
    this.review = new Review(this);
    this.dispatcher = new Dispatcher<App>(FEATURES, this);
    this.outbox = new Outbox({
      ...{ store, clock, log, rush: this.rush },
      moved: (from, to) => followMove(this, from, to),
      counted: (channel, outcome) =>
        this.deliveries.set(`${channel} ${outcome}`, (this.deliveries.get(`${channel} ${outcome}`) ?? 0) + 1),
    });
    this.turns = new TurnLoop(this, new Flood(config.access.flood));
  }

  get stopping(): boolean {
    return this.#stopping;
  }

  /** Those of programs and of each provider's models. */
  queues(): [name: string, queue: FairQueue][] {
    return [
      ["programs", this.programs],
      ["parsers", parsers],
      ...this.models.queues().map(([provider, queue]): [string, FairQueue] => [`models.${provider}`, queue]),
    ];
  }

  queued(): number {
    return this.queues().reduce((sum, [, { waiting }]) => sum + waiting, 0);
  }

  readonly heard = (chat: string): boolean => chat !== this.#options.unheard;

  readonly print = (text: string): void => this.#options.print?.(text);

  readonly adapter = (chat: string): Adapter | undefined => this.channels.get(platformOf(chat));

  readonly download = (chat: string, file: InboundFile, signal: AbortSignal): Promise<Buffer> =>
    this.channels.download(platformOf(chat), file, signal);

  prepare(context: StepContext): Prepared | Promise<Prepared> {
    const executors: Executors<App> = EXECUTORS;
    const real = (given: StepContext) => (executors[given.step.kind] as Executor<Step["kind"], App>)(given, this);
    return this.#options.sandbox?.prepare(context, real) ?? real(context);
  }

  check(act: Act | undefined, context: StepContext): Promise<Demands> {
    return this.#options.sandbox?.check(act, context) ?? checkAct(act, context, this);
  }

  fileLimits(run: Run): FileLimits {
    return this.#options.sandbox?.fileLimits(run) ?? new FileLimits(this.config, run);
  }

  authoring(context: StepContext): Authoring {
    return authoringTools(context, this);
  }

  /** To be awaited before any run is read or started. */
  async open(): Promise<void> {
    const notice = await this.store.takeUp(this.config.home, { now: this.clock.now(), words: WORDING });
    if (notice) this.log.warn({}, notice);
  }

  /** Starts delivering to the chats of a channel that this process `serves`. `channels.start` makes it listen. */
  async serve(adapter: Adapter, serves: Serves): Promise<void> {
    const capabilities = capabilitiesOf(`${adapter.name}:`);
    const settings = this.config.channels[adapter.name];
    if (isBuiltIn(`${adapter.name}:`)) this.channels.addLocal(adapter);
    else this.channels.add(adapter);
    await this.outbox.serve(
      adapter,
      settings && "pacing" in settings && !settings.pacing
        ? { ...capabilities, editGapMs: 0, allowances: () => [] }
        : capabilities,
      serves,
    );
  }

  /** Starts looking after runs: first the deadlines that passed meanwhile, then what dead processes left. */
  async lookAfter(duty: Duty): Promise<void> {
    const { store, access, clock } = this;
    const recovery = new Recovery(this, duty);
    const alerts = this.every(60 * SECOND, async () => {
      // Alerts are the gateway's, unless this terminal is itself the ops chat.
      const mine =
        duty && ("leads" in duty ? duty.leads() : "chat" in duty && (await access.current()).isOps(duty.chat));
      if (mine) await dispatchAlerts({ store, access, clock, log: this.log, say: words[this.config.language] });
    });
    store.onWake(({ topic }) => topic === "alerts" && void alerts.run());
    const suggestions = this.every(HOUR, () => suggestProposals(this));
    store.onWake(({ topic }) => topic === "chains" && void suggestions.run());

    const queues = this.every(SWEEP, async () => {
      await recovery.passLocks();
      await recovery.thaw(await access.current());
    });
    store.onWake(({ topic }) => (topic === "locks" || topic === "access") && void queues.run());

    store.onWake((wake) => {
      // If this fails, the next sweep catches up.
      if (wake.topic === "run" && this.engine.active.has(wake.run)) this.engine.refresh(wake.run).catch(() => {});
    });

    let sweptAt = -Infinity;
    await this.every(TICK, async () => {
      const changed = await store.changedElsewhere();
      if (changed) access.forget();
      await recovery.keepDeadlines();
      await recovery.recount(await access.current());
      if (changed || Math.abs(clock.now() - sweptAt) >= SWEEP) {
        sweptAt = clock.now();
        await recovery.sweep();
      }
      if (changed) await Promise.all([this.outbox.scan(), alerts.run(), queues.run()]);
    }).run();
    await queues.run();
  }

  /** Takes up the slow events of the chats that this process `serves`, now and whenever another process stores one. */
  async takeEvents(serves: Serves): Promise<void> {
    const { store } = this;
    if (!store.queue) return this.turns.resume(serves);
    const events = this.every(SWEEP, () => this.turns.resume(serves));
    store.onWake(({ topic }) => topic === "inbox" && void events.run());
    await events.run();
  }

  /** A chore that goes on until `stop`, once it has been `run` a first time. A failure is logged, and tried again. */
  every(ms: number, chore: () => Promise<void>): Routine {
    const routine = new Routine(this.clock, ms, () => chore().catch((err: unknown) => this.#complain(err)));
    if (this.#stopping) void routine.stop();
    this.#routines.push(routine);
    return routine;
  }

  /** Resolves when nothing is being handled, run or sent. */
  async idle(): Promise<void> {
    const chores = () => Promise.all(this.#routines.map((routine) => routine.idle()));
    await chores();
    await this.turns.idle();
    await this.engine.idle();
    await chores();
    await this.outbox.idle();
  }

  /**
   * With `grace`, side effects under way end first, while chats are still answered, and other steps and then messages
   * get a little time. Without it everything is cut off. What is left goes to the next start.
   */
  async stop(grace?: { stepsMs: number; messagesMs: number }): Promise<void> {
    await Promise.all([grace && this.engine.drain(grace.stepsMs), this.store.queue?.stop()]);
    this.#stopping = true;
    await this.channels.stop();
    await Promise.all([this.turns.stop(), ...this.#routines.map((routine) => routine.stop())]);
    await this.engine.stop().catch((err: unknown) => this.log.error({ err }, "Runs could not be handed over"));
    await Promise.all([this.outbox.stop(grace?.messagesMs ?? 0), this.mcp.close(), this.router.close()]);
    await this.store.close();
  }

  /** An outage of the database fails every chore, several times a second. */
  #complain(err: unknown): void {
    if (err instanceof StoreError) {
      if (performance.now() - this.#outageLoggedAt < OUTAGE_LOGGED_EVERY) return;
      this.#outageLoggedAt = performance.now();
    }
    this.log.error({ err }, "A routine task failed");
  }
}

export const sandboxOf = (config: Config): OpenSandbox =>
  sandboxes(
    config,
    (own, sandbox) => new App(own, { works: true, unheard: sandbox.unheard, clock: sandbox.clock, sandbox }),
  );
