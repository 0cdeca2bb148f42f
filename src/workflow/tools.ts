/** What the language needs to know of tools. It is handed their descriptions, and never runs one. */

import { z } from "zod";
import { didYouMean } from "../base/text.ts";
import type { Risk } from "./vocabulary.ts";

export interface ToolDescription {
  name: string;
  /** A low-risk tool is also harmless to repeat. */
  risk: Risk;
  /** Templates render to text, so numbers and booleans are also taken as text. One with side effects refuses an unknown argument. */
  args: z.ZodType;
}

/** The built-in tools, by name. */
export type Tools = ReadonlyMap<string, ToolDescription>;

export function isMcpName(name: string): boolean {
  return name.startsWith("mcp__") && splitName(name) !== undefined;
}

export function splitName(name: string): { server: string; spelt: string } | undefined {
  const [, server, spelt] = /^mcp__([\w-]+?)__(.+)$/s.exec(name) ?? [];
  return server && spelt ? { server, spelt } : undefined;
}

export function unknownArgument(name: string, known: readonly string[]): string {
  return `unknown argument.${didYouMean(name, known)} The arguments are ${known.join(", ")}.`;
}

/** Undefined for a tool whose arguments are not declared here, such as an MCP server's. */
export function argumentNames(args: z.ZodType): string[] | undefined {
  return args instanceof z.ZodObject ? Object.keys(args.shape) : undefined;
}
