/** The commands for someone who is writing a workflow. */

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { quote } from "shlex";
import { isSeq, parseDocument } from "yaml";
import { messageOf, UsageError } from "../../../base/errors.ts";
import { BUNDLED_DIR } from "../../../base/package.ts";
import { isWithin } from "../../../base/paths.ts";
import { formatProblem } from "../../../base/source/problem.ts";
import { didYouMean } from "../../../base/text.ts";
import { Planner } from "../../../engine/planner.ts";
import { playFile, type TestResult, testsBeside } from "../../../features/skill-tests/file.ts";
import { testOf } from "../../../features/skill-tests/record.ts";
import { replayable } from "../../../features/skill-tests/replayable.ts";
import { hasEnded, isReply } from "../../../machine/state.ts";
import type { Catalog } from "../../../services/skills/catalog.ts";
import { SKILL_FILE } from "../../../services/skills/find.ts";
import { managedDir } from "../../../services/skills/layers.ts";
import { isMeta, isSkillName, type MetaSkill } from "../../../workflow/skill/skill.ts";
import { sandboxOf } from "../../app.ts";
import { BUILTINS } from "../../features.ts";
import { configOf, installedSkills, requireRun, withStore } from "../context.ts";
import { type Common, EXIT, remark, report } from "../output.ts";
import { blankStarter, recipeStarter } from "../starters.ts";
import { catalogAround } from "./skills.ts";

export async function create(name: string, options: Common & { dir?: string; from?: string }): Promise<void> {
  const config = configOf(options);
  if (!isSkillName(name))
    throw new UsageError(
      `"${name}" will not do as a name. Use lower-case words joined by hyphens, such as weekly-digest.`,
    );
  if (BUILTINS.commands.includes(name)) throw new UsageError(`"/meta ${name}" is a command. Choose another name.`);
  const dir = join(options.dir ? resolve(options.dir) : (config.skills.dirs[0] ?? managedDir(config.home)), name);
  const taken = existsSync(dir) ? dir : (await installedSkills(config)).find(name)?.file;
  if (taken) throw new UsageError(`There is already a "${name}", at ${taken}. Choose another name.`);

  const starter = options.from === undefined ? blankStarter(name) : recipeStarter(options.from, name);
  mkdirSync(dir, { recursive: true });
  const [path, tests] = [join(dir, SKILL_FILE), testsBeside({ dir })];
  writeFileSync(path, starter.skill);
  writeFileSync(tests, starter.tests);
  const next = (await installedSkills(config)).find(name)
    ? `Next: baton skills test ${name}`
    : `Next: baton skills test ${quote(dir)}\nTo run it, add ${dirname(dir)} to skills.dirs in the configuration.`;
  const { configuration } = starter;
  const setUp = configuration && [
    `\nIts tests need nothing more. Before you run it, add this to ${config.file ?? 'the configuration that "baton onboard" writes'}, with your own values:\n`,
    configuration,
  ];
  const then = configuration && `Then: baton doctor, and "/meta run ${name}" in a chat`;
  report(options, { name, path, tests, configuration }, () =>
    [`Wrote ${path}`, `Wrote ${tests}`, setUp, next, then].flatMap((part) => part ?? []),
  );
}

function workflowNamed(name: string, catalog: Catalog): MetaSkill {
  const file = catalog.find(name);
  if (!file) throw new UsageError(`There is no skill "${name}".${didYouMean(name, catalog.names())}`);
  if (!file.skill) throw new UsageError(file.problems.map(formatProblem).join("\n"));
  if (!isMeta(file.skill)) throw new UsageError(`"${name}" is a plain skill. Only workflows have tests.`);
  return file.skill;
}

export async function test(typed: string | undefined, options: Common): Promise<void> {
  const config = configOf(options);
  const installed = await installedSkills(config);
  const isPath = typed !== undefined && !installed.find(typed) && existsSync(typed);
  const { catalog, files } = isPath ? await catalogAround(typed, config) : { catalog: installed, files: undefined };
  const name = isPath ? undefined : typed;
  const planner = new Planner(config);
  const hasTests = (each: string) => existsSync(testsBeside({ dir: dirname(catalog.find(each)?.file ?? "") }));
  if (name !== undefined && !hasTests(workflowNamed(name, catalog).name))
    throw new UsageError(
      `"${name}" has no tests. Write ${testsBeside(workflowNamed(name, catalog))}, or save a run with "baton runs save-test".`,
    );

  let unreadable = false;
  async function verdictsOf(skill: string): Promise<(TestResult & { skill: string })[]> {
    try {
      const workflow = workflowNamed(skill, catalog);
      const played = await playFile(testsBeside(workflow), planner.plan(workflow, catalog), sandboxOf(config));
      return played.map((verdict) => ({ skill: workflow.name, ...verdict }));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      unreadable = true;
      return [{ skill, name: "its files can be read", ok: false, differences: [messageOf(error)] }];
    }
  }
  const tested = catalog
    .names()
    .filter((each) => files?.has(catalog.find(each)?.file ?? "") ?? true)
    .filter((each) => hasTests(each) && (catalog.get(each)?.workflow || !catalog.get(each)));
  if (isPath && tested.length === 0) throw new UsageError(`No workflow at ${typed} has a tests.yaml.`);
  const verdicts = (await Promise.all((name === undefined ? tested.sort() : [name]).map(verdictsOf))).flat();
  const failed = verdicts.filter(({ ok }) => !ok).length;
  const rows = verdicts.flatMap(({ skill, name: title, ok, differences }) => [
    `${ok ? "✓" : "✗"} ${skill}: ${title}`,
    ...differences.map((text) => text.replace(/^/gm, "    ")),
  ]);
  report(options, verdicts, () => [...rows, `Passed: ${verdicts.length - failed}. Failed: ${failed}.`]);
  if (failed > 0) process.exitCode = unreadable ? EXIT.usage : EXIT.failed;
}

export async function saveTest(id: string, options: Common & { out?: string }): Promise<void> {
  const config = configOf(options);
  const loaded = await withStore(config, async (store) => {
    const found = await requireRun(store, id);
    return { ...found, run: await store.runs.steps.filled(found.run) };
  });
  const { run } = loaded;
  if (!hasEnded(run)) throw new UsageError(`Run ${run.id} has not ended. Save it once it has.`);
  if (isReply(run.origin)) throw new UsageError(`${run.id} was a turn of conversation, and not a workflow.`);
  if (run.origin.retryOf)
    throw new UsageError(`Run ${run.id} is a retry, which did only part of the work. Save a first run.`);
  const catalog = await installedSkills(config);
  // A composed plan has a file once it is accepted.
  const proposal = await withStore(config, (store) =>
    store.proposals.get(run.origin.kind === "composed" ? run.origin.draft : ""),
  );
  const skill = catalog.get(proposal?.status === "accepted" ? proposal.name : run.name);
  const own = skill && !isWithin(BUNDLED_DIR, skill.dir) ? testsBeside(skill) : undefined;
  const file = options.out ? resolve(options.out) : own;
  if (!file)
    throw new UsageError(
      `"${run.name}" is not one of your own workflows. Say where to write the test, with --out FILE.`,
    );

  const document = parseDocument(existsSync(file) ? readFileSync(file, "utf8") : "");
  const tests = document.get("tests");
  if (document.errors.length > 0 || (tests !== undefined && !isSeq(tests)))
    throw new UsageError(
      `${file} is not a file of tests, so it was left as it is. "baton skills test ${run.name}" says why.`,
    );
  const plan = skill && isMeta(skill) ? new Planner(config).plan(skill, catalog) : loaded.plan;
  const { test: saved, differences } = await replayable(testOf(loaded), plan, sandboxOf(config));
  if (isSeq(tests)) tests.add(document.createNode(saved));
  else document.set("tests", [saved]);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, document.toString({ lineWidth: 0 }));
  report(
    options,
    { id: run.id, name: run.name, path: file, differences },
    () => `Added to ${file}. It holds the run's request, answers and outputs, so read it before you share it.`,
  );
  if (differences.length === 0) return;
  remark(["It does not pass as it is, so mend it by hand:", ...differences].join("\n  "));
  process.exitCode = EXIT.failed;
}
