import { accessSync, constants, existsSync, statSync } from "node:fs";
import { sep } from "node:path";
import { codeOf } from "../../../base/errors.ts";
import { fail, ok, warn } from "../../../base/finding.ts";
import { BUNDLED_DIR } from "../../../base/package.ts";
import { formatProblem } from "../../../base/source/problem.ts";
import { didYouMean } from "../../../base/text.ts";
import type { Finding } from "../../../channel/adapter.ts";
import { OPERATOR, TERMINAL } from "../../../channel/operators.ts";
import { needText } from "../../../chat/cards/catalog.ts";
import { words } from "../../../chat/cards/words.ts";
import { howToPrice } from "../../../services/models/unpriced.ts";
import { isId } from "../../../services/platforms.ts";
import { confinement } from "../../../services/process/landlock.ts";
import type { Need } from "../../../services/readiness.ts";
import { isWritable } from "../writable.ts";
import { counted, hasChannels, type Installation } from "./subject.ts";

const BUNDLED = BUNDLED_DIR + sep;
/** Someone in no group, so that a quorum is counted as it would be for an ordinary member of a chat. */
const ANY_MEMBER = "";

export function* checkSkills({ config, access, catalog, planner }: Installation): Generator<Finding> {
  for (const problem of catalog.problems) {
    const fix = 'Correct it, then run "baton skills lint".';
    yield { level: problem.level === "error" ? "fail" : "warn", text: formatProblem(problem), fix };
  }
  if (!planner.enabled) {
    yield warn("Workflows are switched off.", "Set meta_skill.enabled to true.");
    return;
  }

  const caller = { access, actor: access.actor(OPERATOR), chat: hasChannels(config) ? "" : TERMINAL.chat };
  const workflows = catalog.workflows();
  let ready = 0;
  for (const skill of workflows) {
    const needs = planner.needs(planner.plan(skill, catalog), caller, [hasChannels(config) ? ANY_MEMBER : OPERATOR.id]);
    if (needs.length === 0) ready += 1;
    // Nobody asked for a bundled workflow, so one that cannot start is no fault of this installation.
    const level = skill.file.startsWith(BUNDLED) ? "warn" : "fail";
    for (const need of needs)
      yield { level, text: `${skill.name} cannot start. ${needText(words.en, need)}.`, fix: fixFor(need) };
  }
  yield ok(`Ready: ${ready} of ${counted(workflows.length, "workflow")}.`);
}

export function* checkConfinement({ config, catalog }: Installation): Generator<Finding> {
  for (const name of Object.keys(config.skills.paths).filter((each) => !catalog.names().includes(each))) {
    const fix = `Write a skill's name.${didYouMean(name, catalog.names())}`;
    yield warn(`skills.paths names "${name}", which is not installed.`, fix);
  }
  for (const [name, { read }] of Object.entries(config.skills.paths))
    for (const path of read.filter((each) => !existsSync(each)))
      yield warn(`skills.paths.${name} lets it read ${path}, which does not exist.`, "Correct the path.");
  const level = confinement();
  if (level === "full") {
    yield ok("Programs whose risk is below high are confined by Landlock.");
    return;
  }
  const cause =
    level === "none"
      ? "Landlock is not available here"
      : "This kernel's Landlock cannot keep a program from emptying files";
  yield warn(
    `${cause}, so every program is high-risk unless it is bundled or listed in skills.risk.`,
    "Run Baton on Linux 6.2 or later with Landlock and Perl, or list the programs that you have read in skills.risk.",
  );
}

export function fixFor(need: Need): string {
  switch (need.kind) {
    case "model":
      return '"baton onboard" sets one up.';
    case "price":
      return howToPrice(need);
    case "skill":
      return "Put it in a folder of skills.dirs, or correct its name.";
    case "entrypoint":
    case "tool":
    case "file":
      return "Correct the SKILL.md that names it.";
    case "chat":
      return "Admit that chat, or change the step's `to`.";
    case "connection":
    case "setting":
      return "Add it to the configuration.";
    case "folder":
      return "Create it, or correct workspaces.";
    case "channel":
      return `Add channels.${need.name}, or change the approval's chat.`;
    case "group":
      return `List its members in access.groups.${need.name}.`;
    case "people":
      return `Add people under access, or with /meta group add ${need.name}.`;
    case "program":
    case "font":
      return need.toolchain
        ? `Run: baton toolchains install ${need.toolchain}`
        : "Install it, or add its folder to Baton's PATH.";
    case "variable":
      return "Set it in Baton's environment.";
    case "system":
      return "Run Baton on that system.";
    case "grant":
      return `Add "${need.skill}: [${need.names.join(", ")}]" to skills.env.`;
  }
}

export function* checkWorkspaces({ config, catalog }: Installation): Generator<Finding> {
  for (const [key, dir] of Object.entries(config.workspaces)) {
    if (!isId(key) && !catalog.names().includes(key)) {
      const fix = `Write a workflow's name or a chat's id.${didYouMean(key, catalog.names())}`;
      yield warn(`"${key}" is neither a workflow nor a chat, so its workspace is never used.`, fix);
    }
    yield workspace(`The workspace of ${key}, ${dir},`, dir);
  }
}

function workspace(label: string, dir: string): Finding {
  const fix = "Create it for the user that Baton runs as, or correct workspaces.";
  try {
    if (!statSync(dir).isDirectory()) return fail(`${label} is not a folder.`, fix);
    accessSync(dir, constants.R_OK | constants.X_OK);
  } catch (error) {
    return fail(`${label} ${codeOf(error) === "ENOENT" ? "does not exist" : "cannot be read"}.`, fix);
  }
  if (isWritable(dir)) return ok(`${label} is writable.`);
  const text = `${label} is read-only, so steps that write files will fail.`;
  return warn(text, "Let the user that Baton runs as write there.");
}
