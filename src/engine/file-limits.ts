/** Which files a run's tools and confined programs may reach. Both keep to the one line that is drawn here. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { DiskMemo } from "../base/disk-memo.ts";
import { LIMITS } from "../base/limits.ts";
import { unique } from "../base/lists.ts";
import { BUNDLED_DIR, PACKAGE_DIR } from "../base/package.ts";
import { entriesOf, PathRules, realPath } from "../base/path-rules.ts";
import { absolute, isWithin, readIfThere } from "../base/paths.ts";
import { ATTACHMENTS, familyDir, isShared } from "../machine/folders.ts";
import type { Run } from "../machine/state.ts";
import { isId } from "../services/platforms.ts";
import { installationsOn } from "../services/process/installations.ts";
import type { FileGrants } from "../services/process/landlock.ts";
import { arrange, managedDir, tierFile, WORKSPACE_FOLDERS } from "../services/skills/layers.ts";
import { TOOLCHAINS_FOLDER } from "../services/toolchains/toolchains.ts";
import type { FileRules } from "../services/tools/tool.ts";
import { writesFiles } from "../workflow/risk.ts";
import type { SkillText } from "../workflow/skill/skill.ts";
import { workflowWorkspaces } from "./attach.ts";
import { type Repository, repositoriesOf } from "./git-index.ts";
import { type EnvFiles, envFilesIn, isEnvFile, privateEntryIn } from "./private-files.ts";
import type { RunSettings } from "./settings.ts";
import { PermanentError } from "./steps/context.ts";

/** Named one by one, so that configuring one of them as a workspace does not open it. */
const STATE_FOLDERS = ["runs", "chats", "web", "mcp"];
/** Through these, root could read other processes' variables, the disk itself, and a container's secrets. */
const SYSTEM = ["/proc", "/dev", "/run/secrets", "/run/credentials"];
const SYSTEM_FACTS = [
  "/proc/cpuinfo",
  "/proc/meminfo",
  "/proc/stat",
  "/proc/uptime",
  "/proc/loadavg",
  "/proc/sys",
  "/dev/random",
  "/dev/urandom",
];
const SINKS = ["/dev/null", "/dev/zero"];
const FONTS = [".fonts", ".local/share/fonts", ".config/fontconfig", ".cache/fontconfig"];
const GIT_FILES = [".gitconfig", ".config/git/config"];
/** Not all of `.config/git`, where git may store passwords. */
const GIT_SETTINGS = [...GIT_FILES, ".config/git/ignore", ".config/git/attributes"];
const GIT_INCLUDE = /^\s*(?:path|excludesfile|attributesfile)\s*=\s*"?([^"\n;#]*[^"\s;#])/gim;
/** The variables whose value is a file that a program is meant to read. */
const FILE_VARIABLES = /^(BATON_CJK_FONT|TZDIR|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|GIT_SSL_CAINFO)$/;

const namedIn = (folder: string, matches: (name: string) => boolean) =>
  entriesOf(folder).flatMap(({ name }) => (matches(name) ? join(folder, name) : []));

/** What is absent can appear only by a change to the nearest folder that is there. */
const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)));

export interface Reach extends FileGrants {
  /** The project's folders that cannot be listed, since that would show what a closed folder holds. */
  unlisted: string[];
  /** Those that it can use, though some of their files are closed. */
  repositories: Repository[];
}

/** Listing what a program may read takes longer than starting it. */
const treesByConfig = new WeakMap<RunSettings, DiskMemo<Omit<Reach, "write">>>();

type Searched = Record<"projects" | "roots" | "skipped", string[]>;
const searchedByConfig = new WeakMap<RunSettings, DiskMemo<Searched>>();

export class FileLimits implements FileRules {
  readonly #config: RunSettings;
  readonly #run: Pick<Run, "name" | "origin">;
  #layers: string[] | undefined;
  /** For tools, which also go by a file's name, and so need not search again. */
  #knownEnvFiles: Promise<EnvFiles> | undefined;

  constructor(config: RunSettings, run: Pick<Run, "name" | "origin">) {
    this.#config = config;
    this.#run = run;
  }

  get #userHome(): string {
    const home = this.#config.env.HOME || homedir();
    return realPath(home) ?? home;
  }

  /** Where the run keeps its files in Baton's state. */
  get ownFolder(): string {
    return familyDir(this.#config.home, this.#run.origin.family);
  }

  async mayRead(path: string, skillDirs: string[] = []): Promise<boolean> {
    this.#knownEnvFiles ??= this.#envFiles();
    return !isEnvFile(basename(path)) && this.#readable(skillDirs, (await this.#knownEnvFiles).files).allows(path);
  }

  /** A folder that holds the workspace itself was meant to be written to. */
  get guarded(): string[] {
    const { workspace } = this.#run.origin;
    const own = [...WORKSPACE_FOLDERS, ".git"].map((name) => join(workspace, name));
    return [...own, ...this.#decisive()].filter((path) => !isWithin(path, workspace));
  }

  /** The folders that a confined program may write to, apart from its temporary one. */
  writable(skill: SkillText): string[] {
    const { origin } = this.#run;
    const own = isShared(origin) && !writesFiles(skill) ? [] : [origin.workspace];
    return [...own, ...(this.#config.skills.paths[skill.name]?.write ?? [])];
  }

  /** What a confined program may use, apart from its temporary folder. */
  async grants(skill: SkillText, env: Record<string, string>): Promise<Reach> {
    const { origin, name } = this.#run;
    const { projects, roots, skipped } = this.#searched();
    const { files: envFiles, complete } = await envFilesIn(roots, skipped);
    if (!complete)
      throw new PermanentError(
        `${skill.name} cannot be confined: ${projects.join(", ")} and the skills must be searched for .env files, and that is over ${LIMITS.projectFolders.toLocaleString("en")} folders. Use a smaller folder, or make the program high-risk in skills.risk.`,
      );
    const files = Object.keys(env).flatMap((variable) => (FILE_VARIABLES.test(variable) && env[variable]) || []);
    // A run's own folder is granted apart, so that runs share one answer unless they have attachments.
    const attached = isShared(origin) && existsSync(join(origin.workspace, ATTACHMENTS, origin.family));
    const place = [
      name,
      origin.projectDir,
      isShared(origin),
      attached && origin.family,
      ...this.#skillRoots(),
      ...envFiles,
    ];
    const trees = treesByConfig.get(this.#config) ?? new DiskMemo();
    treesByConfig.set(this.#config, trees);
    const key = [...place, skill.name, skill.dir, env.PATH, ...files].join("\0");
    return {
      ...trees.get(key, () => this.#trees(skill, env.PATH ?? "", files, closedTo(skill, envFiles, projects))),
      write: [...this.writable(skill).flatMap((folder) => realPath(folder) ?? []), ...SINKS],
    };
  }

  #trees(
    skill: SkillText,
    path: string,
    files: string[],
    envFiles: string[],
  ): { value: Omit<Reach, "write">; from: string[] } {
    const inHome = [...FONTS, ...GIT_SETTINGS].map((each) => join(this.#userHome, each));
    const needed = [skill.dir, ...installationsOn(path, this.#userHome), ...inHome, ...this.#gitIncludes(), ...files];
    const rules = this.#readable(needed, envFiles, isShared(this.#run.origin))
      .close(SYSTEM)
      .open([...SYSTEM_FACTS, ...(this.#config.skills.paths[skill.name]?.read ?? [])]);
    const { listable, unlistable } = rules.mixedFolders();
    const project = realPath(this.#run.origin.projectDir);
    const unlisted = unlistable.filter((folder) => project !== undefined && isWithin(project, folder));
    const state = realPath(this.#config.home) ?? this.#config.home;
    const closed = rules.closed().filter((each) => !isWithin(state, each));
    const repositories = repositoriesOf(closed).filter(({ gitDir }) => rules.allows(gitDir));
    const value = { read: [...rules.trees(), "/proc/self"], list: listable, unlisted, repositories };
    const sources = [...rules.consulted, ...path.split(delimiter), ...this.#gitFiles(), ...this.#arranging()];
    return { value, from: unique(sources.map(nearest)) };
  }

  /** Something in a program's writable folders with which it could get code run, or read secrets. They are granted whole. */
  exposed(skill: SkillText): string | undefined {
    const { origin } = this.#run;
    const closed = () =>
      [...this.#decisive(), ...this.#dotEntries(), ...this.#othersFiles()].map((path) => realPath(path) ?? path);
    for (const path of this.writable(skill)) {
      // Nothing that the configuration names lies in a folder that Baton made for the run.
      const fresh = path === origin.workspace && !isShared(origin);
      const folder = fresh ? path : realPath(path);
      if (folder === undefined) continue;
      const held = (fresh ? undefined : closed().find((each) => isWithin(folder, each))) ?? privateEntryIn(folder);
      if (held !== undefined) return relative(dirname(folder), held);
    }
    return undefined;
  }

  /** Other chats' workspaces, and other runs' attachments. */
  #othersFiles(): string[] {
    const others = (folder: string) => namedIn(folder, (name) => name !== this.#run.origin.family);
    return [...this.#otherChats(), ...this.#attachments().flatMap(others)];
  }

  /** Where runs of every chat keep their attachments. */
  #attachments(): string[] {
    const { workspaces } = this.#config;
    const { workspace } = this.#run.origin;
    const serves = workspaces[this.#run.name] === workspace;
    return unique(workflowWorkspaces(workspaces))
      .filter((folder) => (folder === workspace ? serves : this.#isOurs(folder)))
      .map((folder) => join(folder, ATTACHMENTS));
  }

  /** Whether a configured workspace holds the project, or lies in the run's own. */
  #isOurs(folder: string): boolean {
    const { workspace, projectDir } = this.#run.origin;
    return isWithin(folder, projectDir) || isWithin(workspace, folder);
  }

  #otherChats(): string[] {
    const { workspace, place } = this.#run.origin;
    return Object.entries(this.#config.workspaces).flatMap(([key, folder]) =>
      isId(key) && key !== place.chat && folder !== workspace ? folder : [],
    );
  }

  /** What decides which code Baton runs, and with which secrets. */
  #decisive(): string[] {
    const { file, cwd, home } = this.#config;
    const settings = file ?? ["yaml", "yml", "toml"].map((extension) => join(cwd, `baton.${extension}`));
    return [this.#skillFolders(), home, settings].flat();
  }

  /** The folders whose own skills count for this run. */
  #skillRoots(): string[] {
    const { projectDir, place } = this.#run.origin;
    return unique([projectDir, this.#config.workspaces[place.chat] ?? this.#config.cwd]);
  }

  /** What decides which folders hold skills, apart from the configuration. */
  #arranging(): string[] {
    const folders = this.#skillRoots().flatMap((root) => WORKSPACE_FOLDERS.map((name) => join(root, name)));
    return [...folders, ...folders.map(tierFile)];
  }

  #skillFolders(): string[] {
    this.#layers ??= unique(
      this.#skillRoots().flatMap((root) => arrange(this.#config, root).layers.map(({ dir }) => dir)),
    );
    return this.#layers;
  }

  #dotEntries(): string[] {
    return namedIn(this.#userHome, (name) => name.startsWith("."));
  }

  /** `needed` is opened where it lies in a closed folder, unless it is itself Baton's state. */
  #readable(needed: string[], envFiles: string[], withWorkspace = true): PathRules {
    const { home, file, workspaces } = this.#config;
    const { workspace, projectDir, family } = this.#run.origin;
    const attachments = this.#attachments();
    return new PathRules()
      .close([...this.#dotEntries(), ...Object.values(workspaces).filter((folder) => !this.#isOurs(folder))])
      .seal(attachments)
      .close(this.#otherChats().filter((folder) => !isWithin(folder, projectDir)))
      .open([
        ...(withWorkspace ? [workspace] : []),
        projectDir,
        join(projectDir, ".git"),
        ...attachments.map((folder) => join(folder, family)),
      ])
      .open([...this.#skillFolders(), installedAt(), join(home, TOOLCHAINS_FOLDER), ...needed])
      .seal([...(file ? [file] : []), ...envFiles])
      .close([home, ...STATE_FOLDERS.map((name) => join(home, name))]);
  }

  /** Git stops at a file that its settings include and that it cannot read. */
  #gitIncludes(): string[] {
    const includedBy = (file: string) =>
      [...readIfThere(file).matchAll(GIT_INCLUDE)].map(([, path = ""]) =>
        absolute(path, dirname(file), { HOME: this.#userHome }),
      );
    return this.#gitFiles().flatMap(includedBy);
  }

  #gitFiles(): string[] {
    return GIT_FILES.map((path) => join(this.#userHome, path));
  }

  /** Where `.env` files are looked for. */
  #searched(): Searched {
    const { file, cwd, home } = this.#config;
    const named = unique([this.#run.origin.projectDir, cwd, file ? dirname(file) : cwd]);
    const memo = searchedByConfig.get(this.#config) ?? new DiskMemo();
    searchedByConfig.set(this.#config, memo);
    return memo.get([...named, ...this.#skillRoots()].join("\0"), () => {
      // Baton's state is closed whole, apart from the skills in it. The bundled ones hold no secrets.
      const real = (paths: string[]) => unique(paths.flatMap((path) => realPath(path) ?? []));
      const projects = real(named).filter((root) => root !== realPath(home));
      const skills = this.#skillFolders().filter((dir) => dir !== BUNDLED_DIR);
      const skipped = [...real([home, BUNDLED_DIR]), ...SYSTEM, "/sys", ...this.#dotEntries()];
      const value = { projects, roots: [...projects, ...real(skills)], skipped };
      const holders = [...named, ...skills, managedDir(home)].map((path) => nearest(dirname(path)));
      return { value, from: unique([this.#userHome, ...named, ...holders, ...this.#arranging().map(nearest)]) };
    });
  }

  #envFiles(): Promise<EnvFiles> {
    const { roots, skipped } = this.#searched();
    return envFilesIn(roots, skipped);
  }
}

/** A program may read the `.env` files in its own skill's folder, unless that folder holds the project. */
function closedTo({ dir }: SkillText, envFiles: string[], projects: string[]): string[] {
  const own = realPath(dir) ?? dir;
  return projects.some((project) => isWithin(own, project))
    ? envFiles
    : envFiles.filter((file) => !isWithin(own, file));
}

/** Bundled programs import Baton's modules and its dependencies, which npm may have put beside it. */
const installedAt = () => /^.*?\/node_modules(?=\/)/.exec(PACKAGE_DIR)?.[0] ?? PACKAGE_DIR;
