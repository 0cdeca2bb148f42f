import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../base/errors.ts";
import { folded } from "../../base/typing.ts";
import { TERMINAL } from "../../channel/operators.ts";
import { WORDING } from "../../engine/wording.ts";
import type { Catalog } from "../../services/skills/catalog.ts";
import { SkillFolders } from "../../services/skills/folders.ts";
import { arrange } from "../../services/skills/layers.ts";
import { DATABASE_FILE } from "../../store/home.ts";
import type { Loaded } from "../../store/runs.ts";
import { Store } from "../../store/store.ts";
import { type Config, loadConfig } from "../config/load.ts";
import { type Common, remark } from "./output.ts";

export function configOf({ config }: Common): Config {
  return loadConfig({ file: config, cwd: process.cwd(), env: process.env });
}

/** The skills as the terminal chat has them in this folder. */
export async function installedSkills(config: Config): Promise<Catalog> {
  const workspace = config.workspaces[TERMINAL.chat] ?? config.cwd;
  return new SkillFolders((folder) => arrange(config, folder)).read(workspace);
}

export function hasDatabase({ home, database }: Config): boolean {
  return database.url !== undefined || existsSync(join(home, DATABASE_FILE));
}

export async function withStore<T>(config: Config, use: (store: Store) => Promise<T>): Promise<T> {
  const store = Store.open(config);
  try {
    const notice = await store.takeUp(config.home, { now: Date.now(), words: WORDING });
    if (notice) remark(notice);
    return await use(store);
  } finally {
    await store.close();
  }
}

export async function requireRun(store: Store, id: string): Promise<Loaded> {
  const loaded = await store.runs.load(folded(id));
  if (!loaded) throw new UsageError(`There is no run "${id}". "baton runs list" shows them.`);
  return loaded;
}

/** Under `npm start` one Ctrl-C arrives twice within this time: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** Resolves at the first SIGINT, SIGTERM or SIGHUP. A second one ends the process at once. */
export function interrupted(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
    const caught = (signal: NodeJS.Signals) => {
      for (const each of signals) setTimeout(() => process.off(each, caught), ECHO_MS).unref();
      resolve(signal);
    };
    for (const each of signals) process.on(each, caught);
  });
}
