/** What a test needs of the rest of Baton: the real engine, in a throwaway home with no channel, model, server or secret. */

import type { Clock } from "../../base/clock.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Launcher } from "../../engine/launcher.ts";
import type { Prepared, StepContext } from "../../engine/steps/context.ts";
import type { AccessSource } from "../../services/access/source.ts";
import type { Store } from "../../store/store.ts";

export type Prepare = (context: StepContext) => Prepared | Promise<Prepared>;

export interface Running {
  store: Store;
  engine: Engine;
  launcher: Launcher;
  access: AccessSource;
  stop(): Promise<void>;
}

export interface Sandbox {
  /** Each call is like a new process on the same database. */
  open(): Running;
  remove(): void;
}

export type OpenSandbox = (options: {
  /** The members of each group, `admins` included. */
  groups: Record<string, string[]>;
  /** The chat that its run is in, which nobody reads. */
  chat: string;
  clock: Clock;
  /** Stands in for every step's executor, and may call the `real` one. */
  prepare(context: StepContext, real: Prepare): ReturnType<Prepare>;
}) => Sandbox;
