import type { z } from "zod";
import type { Decoded } from "../../base/decode.ts";
import type { Claim } from "../../base/fair-queue.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Artifact } from "../../machine/wait.ts";
import type { Picture } from "../../store/history-item.ts";
import type { Memory } from "../../store/memory.ts";
import type { ToolDescription } from "../../workflow/tools.ts";
import type { ImageRequest } from "../models/model.ts";
import type { ProcessHooks, ProcessOptions } from "../process/run.ts";
import type { Authoring } from "./authoring.ts";
import type { HttpConnection } from "./connections.ts";
import type { WebSettings } from "./web/settings.ts";

/** What is closed to tools, even inside a workspace. */
export interface FileRules {
  /** Takes a real path. `skillDirs` are open wherever they lie, except within Baton's own state. */
  mayRead(path: string, skillDirs?: string[]): Promise<boolean>;
  /** Files and folders that may be read, but not changed. */
  guarded: string[];
}

/** All that a tool may reach. */
export interface ToolContext extends Omit<ProcessHooks, "onSpawn"> {
  /** Runs a program to its end, with its process on record, and gives its output. */
  runProcess(options: ProcessOptions): Promise<Decoded>;
  /** An absolute folder that exists. Files stay inside it, symbolic links included. */
  workspace: string;
  /** The basic variables for a subprocess, and Baton's own. No secrets. */
  env: Record<string, string>;
  /** Where published copies are kept. It may not exist yet. */
  artifactDir: string;
  files: FileRules;
  /** The folders of the skills that the calling model follows, and in which this path may be meant. */
  skillDirs(path: string): string[];
  /** Its place in a queue. */
  claim: Claim;
  memory: Memory;
  web: WebSettings;
  authoring(): Authoring;
  /** Throws unless this run may use it. */
  connection(name: string): HttpConnection;
  /** Stands for this step's side effect, for a server that can tell a repeat by it. */
  idempotencyKey: string;
  /** One metered call to the image model. */
  draw(request: Pick<ImageRequest, "prompt" | "size">): Promise<Buffer>;
}

export interface ToolResult {
  text: string;
  /** Says that some bytes of the text could not be read. */
  note?: string;
  files?: Artifact[];
  /** For the model that made the call. */
  pictures?: Picture[];
}

/** A tool fails by throwing an error whose message names the cause. */
export interface Tool<Args = unknown> extends ToolDescription {
  /** For the model. */
  description: string;
  /** It writes workflows, and is no part for one that is being written. */
  authoring?: true;
  /** Whether a call with these arguments is low-risk, although the tool is not. They may still be templates. */
  isHarmless?(args: JsonObject): boolean;
  /** Programs that it needs on PATH. */
  programs?: string[];
  /** True when its whole side effect is a subprocess, so that `onSpawn` marks the moment at which the effect starts. */
  spawns?: true;
  /** True when its side effect starts with `draw`, which marks that moment once the call has left its queue. */
  draws?: true;
  /** The workspace paths that a call reads and writes, for a tool that uses the workspace. */
  touches?(args: Args): { reads: string[] | "any"; writes?: string[] | "any" };
  args: z.ZodType<Args>;
  /** The JSON Schema that the model is shown, where it is not made from `args`. */
  parameters?: JsonObject;
  run(args: Args, context: ToolContext): Promise<ToolResult>;
}

/** Infers the type of `run`'s arguments from the schema. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}
