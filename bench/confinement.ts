/** What confinement adds to the step of a program that does nothing. */
import { Site } from "../test/support/site.ts";
import { ratioRow } from "./report.ts";
import { roundCount } from "./rounds.ts";
import { median } from "./stats.ts";
import { work } from "./work.ts";

const ROUNDS = 5;
const STEPS = 20;
/** With twenty, the rounds differ by more than the whole of what is measured. */
const RUNS = 60;

/** Nothing waits for approval here, so the high-risk twin differs only in running unconfined. */
function twins(): Site {
  const site = new Site({ approvals: { require_for: "never" } });
  for (const [name, risk] of Object.entries({ confined: "medium", free: "high" })) {
    site.skill(`${name}-true`, { metadata: { risk }, entrypoint: { command: "true" } });
    const step = (i: number) => ({
      id: `s${i}`,
      kind: "skill_exec",
      skill: `${name}-true`,
      depends_on: i > 0 ? [`s${i - 1}`] : [],
    });
    site.workflow(
      name,
      Array.from({ length: STEPS }, (_, i) => step(i)),
    );
  }
  site.write(".gitconfig", "[user]\n\tname = Someone\n");
  site.write(".env", "");
  return site;
}

export async function measureConfinement(): Promise<boolean> {
  console.log("\nA step that runs `true` confined, as a ratio to one that runs it unconfined");
  const pairs: [number, number][] = [];
  for (let round = 0; round < roundCount(ROUNDS); round++) {
    const site = twins();
    const { confined, free } = await work(site, "baton", "twins", { runs: RUNS }).finally(() => site.close());
    pairs.push([median(confined) / STEPS, median(free) / STEPS]);
  }
  return ratioRow("time of a step", pairs, { under: 1.1 }, "ms");
}
