/** Where skills come from, and which place wins a name clash. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { BUNDLED_DIR } from "../../base/package.ts";
import { absolute } from "../../base/paths.ts";
import type { Problem } from "../../base/source/problem.ts";
import type { McpSettings } from "../tools/mcp/settings.ts";
import { type Group, soundGroups } from "./group.ts";
import type { SkillPlaces } from "./settings.ts";
import { readTierFile } from "./tier-file.ts";

/** The folders in a workspace that hold its skills and groups. The later one has the last word. */
export const WORKSPACE_FOLDERS = [".dsh", ".baton"];

export const managedDir = (home: string) => join(home, "skills");

export const tierFile = (folder: string) => join(folder, "skill-tier.json");

/** A folder of skills. */
export interface Layer {
  dir: string;
  /** Set when only this group's members are taken from it. */
  group?: Group;
}

export interface Arrangement {
  /** The winner of a name clash first. */
  layers: Layer[];
  groups: Group[];
  revalidateMs?: number;
  mcp?: McpSettings;
  problems: Problem[];
}

/** What ships with Baton is folded like any other set, so that it costs a prompt one line. */
const BUILT_IN: Group = {
  name: "built-in",
  description: "parts of the bundled workflows: git history, articles, posts, pictures, papers, video",
  dir: BUNDLED_DIR,
  members: [],
  rules: [],
  rank: 600,
};

/** The configuration's folders and groups, with those of a workspace laid over them. */
export function arrange(
  { skills, home, file, env, mcp }: SkillPlaces & { mcp: McpSettings },
  workspace?: string,
): Arrangement {
  const problems: Problem[] = [];
  const configured = soundGroups(skills.groups, file ?? "the configuration", problems);
  const groups = new Map([BUILT_IN, ...configured].map((group) => [group.name, group]));
  const ranked: (Layer & { rank: number })[] = skills.dirs.map((dir) => ({ dir, rank: 300 }));
  if (existsSync(managedDir(home))) ranked.push({ dir: managedDir(home), rank: 400 });
  ranked.push({ dir: BUNDLED_DIR, rank: BUILT_IN.rank });

  let revalidateMs = skills.revalidate_ms;
  for (const folder of workspace === undefined ? [] : WORKSPACE_FOLDERS.map((name) => join(workspace, name))) {
    const tiers = readTierFile(tierFile(folder), problems);
    for (const { dir, ...group } of tiers.groups)
      groups.set(group.name, { ...group, dir: dir && absolute(dir, join(folder, ".."), env) });
    revalidateMs = tiers.revalidateMs ?? revalidateMs;
    // In the home folder, `.baton/skills` is the managed one, and keeps its rank.
    const dir = join(folder, "skills");
    if (dir !== managedDir(home) && existsSync(dir)) ranked.unshift({ dir, rank: 100 });
  }
  for (const group of groups.values()) if (group.dir) ranked.push({ dir: group.dir, rank: group.rank, group });
  const byRank = (a: { rank: number }, b: { rank: number }) => a.rank - b.rank;
  return { layers: ranked.sort(byRank), groups: [...groups.values()].sort(byRank), revalidateMs, mcp, problems };
}
