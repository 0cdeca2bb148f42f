import { mkdir } from "node:fs/promises";
import { quote } from "shlex";
import { SECOND } from "../../base/clock.ts";
import type { Decoded } from "../../base/decode.ts";
import { messageOf } from "../../base/errors.ts";
import { giveWay } from "../../base/event-loop.ts";
import { type Json, type JsonObject, stringsIn } from "../../base/json.ts";
import { isWithin } from "../../base/paths.ts";
import { clip } from "../../base/text.ts";
import type { ProcessOptions } from "../../services/process/run.ts";
import type { System } from "../../services/readiness.ts";
import { rendering } from "../../services/threads/templates.ts";
import { writeBytes } from "../../services/tools/disk.ts";
import type { ToolContext } from "../../services/tools/tool.ts";
import { insideWorkspace, writablePath } from "../../services/tools/workspace.ts";
import { usesNetwork } from "../../workflow/risk.ts";
import type { Entrypoint, SkillText } from "../../workflow/skill/skill.ts";
import { pythonJson, render } from "../../workflow/template/index.ts";
import type { Scope } from "../../workflow/template/values/value.ts";
import { runConfined } from "./confine.ts";
import { type Demands, type Executor, PermanentError, type Prepared, type StepContext } from "./context.ts";
import { requireSkill } from "./lacks.ts";
import { doneWith, type RemarkParts } from "./remarks.ts";

export const skillExec: Executor<"skill_exec", RemarkParts> = async (context, parts) => {
  const skill = requireSkill(context);
  if (!skill.entrypoint) throw new PermanentError(`The skill ${skill.name} has no entrypoint.`);
  const prepared = await prepareSkill(skill, skill.entrypoint, context.args, context);
  return { ...prepared, run: async (demands) => doneWith(await prepared.run(demands), context, parts) };
};

/** Renders a skill's entrypoint now, and gives the function that runs it and returns its output. */
export async function prepareSkill(
  skill: SkillText,
  entrypoint: Entrypoint,
  args: JsonObject,
  context: StepContext,
): Promise<Omit<Prepared, "run"> & { input: JsonObject; run(demands: Demands): Promise<Decoded> }> {
  const { step, system, run } = context;
  const call = await rendering(() =>
    renderCall(skill, entrypoint, { ...context.scope, with: args, baseDir: skill.dir }),
  );
  const { argv, stdin, env, files } = call;
  const folder = (entrypoint.cwd ?? ".").replaceAll("{baseDir}", () => skill.dir);

  async function setUp(tools: ToolContext, { confined }: Demands, mayWrite: boolean): Promise<ProcessOptions> {
    const cwd = await insideWorkspace(tools.workspace, folder);
    if (mayWrite) await mkdir(cwd, { recursive: true });
    else if (files.length > 0)
      throw new PermanentError(
        `${skill.name} assembles files in a configured workspace, so it must declare filesystem-write.`,
      );
    for (const { path, content } of files)
      await writeBytes(
        await writablePath(tools, path.startsWith("/") ? path : `${cwd}/${path}`),
        path,
        Buffer.from(content),
      );
    return {
      name: skill.name,
      argv,
      cwd,
      stdin,
      live: true,
      timeoutMs: (step.timeoutSeconds ?? entrypoint.timeoutSeconds) * SECOND,
      env: {
        ...(confined && !usesNetwork(skill) ? withoutProxy(tools.env) : tools.env),
        ...env,
        ...secretsFor(skill, system),
      },
    };
  }

  async function start(demands: Demands, mayWrite: boolean): Promise<Decoded> {
    const tools = context.tools();
    const program = { skill, tools, setUp: () => setUp(tools, demands, mayWrite) };
    const { text, note } = await (demands.confined
      ? runConfined(program, context)
      : tools.runProcess(await program.setUp()));
    // Before parsing, whose error quotes a piece that could hold half of a secret.
    return { text: await parsed(context.redact(text), entrypoint.parse), note };
  }

  return {
    action: skill.name,
    act: { kind: "program", skill },
    reads: "any",
    spawns: true,
    skillDir: skill.dir,
    cwd: folder,
    input: { ...args, entrypoint: described(call, args) },
    run(demands) {
      const { workspace } = run.origin;
      const folders = demands.confined ? context.fileLimits().writable(skill) : [workspace];
      const work = () =>
        start(
          demands,
          folders.some((each) => isWithin(each, workspace)),
        );
      const writes = folders.some((each) => isWithin(each, workspace) || isWithin(workspace, each));
      return writes ? context.writing("any", work) : work();
    },
  };
}

interface ProgramCall {
  argv: string[];
  stdin?: string;
  env: Record<string, string>;
  files: { path: string; content: string }[];
}

export function renderCall(skill: SkillText, entrypoint: Entrypoint, scope: Scope): ProgramCall {
  const fill = (source: string) =>
    render(
      source.replaceAll("{baseDir}", () => skill.dir),
      scope,
    );
  const variables = Object.entries(entrypoint.env).map(([name, value]) => [fill(name), fill(value)]);
  return {
    argv: entrypoint.argv.map(fill),
    stdin: entrypoint.stdin === undefined ? undefined : fill(entrypoint.stdin),
    env: Object.fromEntries(variables.filter(([, value]) => value)),
    files: entrypoint.assemble.map(({ into, template }) => ({ path: fill(into), content: fill(template) })),
  };
}

/** A proxy's address may hold its login. */
const withoutProxy = (env: Record<string, string>) =>
  Object.fromEntries(Object.entries(env).filter(([name, value]) => !(/_proxy$/i.test(name) && value.includes("@"))));

/** An entrypoint can read the whole run, not only `with`, so approvers see all that the program is given. */
export function described(call: ProgramCall, args: JsonObject): JsonObject {
  const shown = new Map(
    Object.entries(args).flatMap(([key, value]) => stringsIn(value).map((text) => [text, key] as const)),
  );
  const once = (text: string) => (text.length > 80 && shown.has(text) ? `<${shown.get(text)}>` : undefined);
  return {
    command: call.argv.map((part) => once(part) ?? quote(part)).join(" "),
    ...(call.stdin ? { stdin: once(call.stdin) ?? call.stdin } : {}),
    ...(Object.keys(call.env).length > 0 ? { env: call.env } : {}),
    ...(call.files.length > 0
      ? { files: Object.fromEntries(call.files.map(({ path, content }) => [path, once(content) ?? content])) }
      : {}),
  };
}

/** The variables that the skill declares and the operator grants. */
export function secretsFor({ name, requires }: SkillText, system: System): Record<string, string> {
  const granted = [...requires.env, ...requires.envAny].filter((variable) =>
    system.grants.get(name)?.includes(variable),
  );
  return Object.fromEntries(
    granted.flatMap((variable) => (system.env[variable] ? [[variable, system.env[variable]]] : [])),
  );
}

async function parsed(stdout: string, parse: Entrypoint["parse"]): Promise<string> {
  const text = stdout.replace(/\r\n?/g, "\n").trim();
  if (parse === "text") return text;
  if (parse === "lines") return pythonJson(text.split("\n").filter((line) => line.trim() !== ""));
  try {
    JSON.parse(text) as Json;
  } catch (error) {
    throw new Error(`Its output is not JSON (${messageOf(error)}): ${clip(text, 200)}`);
  }
  // Respaced token by token: through JavaScript values, long numbers would lose digits and numeric keys their order.
  const pieces: string[] = [];
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[,:]|[^\s",:]+/g)) {
    const spelt = token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token.replace(/^[,:]$/, "$& ");
    if (pieces.push(spelt) % 1000 === 0) await giveWay();
  }
  return pieces.join("");
}
