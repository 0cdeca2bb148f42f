/** Confines a program to some files with Landlock. A small launcher restricts itself, and then becomes the program. */
import { existsSync } from "node:fs";
import { release } from "node:os";
import { grantArgs, LAUNCHER_FAILURE_EXIT, launcherPath, probe } from "@deepseek-ai/node-addon-landlock-run";

export interface FileGrants {
  readOnly: string[];
  readWrite: string[];
}

/** `partial` cannot keep a program from emptying a file, which Landlock has governed only since Linux 6.2. */
export type Confinement = "full" | "partial" | "none";

const OLD_KERNEL_NOTICE = /^landlock-run: partial enforcement.*\n/;

/** Programs share one long list of what they may read. */
const readingArgs = new WeakMap<string[], string[]>();

let probed: { launcher: string; level: Confinement } | undefined;

function landlock(): { launcher: string; level: Confinement } {
  if (probed) return probed;
  const launcher = launcherPath();
  const found = probe(launcher, { timeoutMs: 30_000 });
  const enough = found === "full" || release().localeCompare("6.2", "en", { numeric: true }) >= 0;
  probed = { launcher, level: found === "unusable" ? "none" : enough ? "full" : "partial" };
  return probed;
}

/** What this machine can enforce. */
export const confinement = (): Confinement => landlock().level;

/** The command that runs `argv` with those grants and no others. The launcher is static, so no variable can reach into it. */
export function confined(argv: string[], { readOnly, readWrite }: FileGrants): string[] {
  const reading = readingArgs.get(readOnly) ?? grantArgs({ readOnly });
  readingArgs.set(readOnly, reading);
  return [landlock().launcher].concat(reading, grantArgs({ readWrite }), "--", argv);
}

/** Whether the launcher gave up, before the program began, because a file was removed just after it was listed. */
export function lostGrant(status: number | null, stderr: string, { readOnly }: FileGrants): boolean {
  const path = /^landlock-run: cannot open rule path: (.+): No such file or directory\n$/s.exec(stderr)?.[1];
  return status === LAUNCHER_FAILURE_EXIT && path !== undefined && readOnly.includes(path) && !existsSync(path);
}

export const withoutNotice = (stderr: string) => stderr.replace(OLD_KERNEL_NOTICE, "");
