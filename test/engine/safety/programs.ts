import { exec } from "../../support/site.ts";

export const READS = ["filesystem-read"];
export const WRITES = ["filesystem-write"];

/** A skill that runs a shell script, and has only what it declares. */
export function program(site, name, capabilities, script, entrypoint = {}) {
  site.write(`skills/${name}/run.sh`, script);
  site.skill(name, { metadata: { capabilities }, entrypoint: { command: "sh {baseDir}/run.sh", ...entrypoint } });
  site.workflow(`use-${name}`, [exec("go", name)]);
}

/** Prints each command with whether it worked. */
export const trying = (commands) =>
  commands.map((command) => `if (${command}) >/dev/null 2>&1; then r=yes; else r=no; fi; echo "$r"`).join("\n");
