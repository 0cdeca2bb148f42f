/** The memory that it takes to approve a run with 300 MB of outputs, and then to read it through the command line and the API. */

import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { NODE_FLAGS } from "../scripts/launcher.mjs";
import { emit, MAIN, type Site, until } from "../test/support/site.ts";
import { newestRun } from "./database.ts";
import { withGateway } from "./gateway.ts";
import { figure, row } from "./report.ts";
import { interleave } from "./rounds.ts";
import { inFreshSite } from "./sites.ts";
import { median } from "./stats.ts";
import { peakMegabytes, statusOf } from "./usage.ts";

const ROUNDS = 3;
const STEPS = 80;
const OUTPUT_BYTES = 3.9 * 2 ** 20;
const LAST_STATUS = new URL("workers/last-status.mjs", import.meta.url);

type Reading = Record<"megabytes" | "seconds", number>;
type Shown = { status: string; steps: { id: string; output: string; input: { text?: string } }[] };
type Waits = { waits: { buttons: { label: string; token: string }[] }[] };

const hashOf = (text: string) => createHash("sha256").update(text).digest("hex");

/** The answer is more than one string can hold. So each very long text in it, which has no quote, gives way to its hash. */
async function parseCondensed(answer: AsyncIterable<Uint8Array>): Promise<Shown> {
  const decoder = new TextDecoder();
  const closed: string[] = [];
  let open = "";
  for await (const chunk of answer) {
    const [first, ...rest] = decoder.decode(chunk, { stream: true }).split('"');
    open += first;
    for (const next of rest) {
      closed.push(open.length > OUTPUT_BYTES / 2 ? hashOf(open) : open);
      open = next;
    }
  }
  return JSON.parse([...closed, open].join('"')) as Shown;
}

/** The first step reads a file, and each later one gives that text behind its own number. The last waits for a gate. */
async function makeRun(site: Site): Promise<{ id: string; hashes: string[] }> {
  const text = randomBytes(OUTPUT_BYTES * 0.75).toString("base64");
  site.write("work/large.txt", text);
  site.configure({ workspaces: { large: "./work" } });
  const later = Array.from({ length: STEPS - 1 }, (_, i) => i + 1);
  site.workflow("large", [
    { id: "s0", kind: "tool_call", tool: "read_file", tool_args: { path: "large.txt" } },
    emit("gate", "Go", { depends_on: [`s${STEPS - 2}`], approval: true }),
    ...later.map((i) => emit(`s${i}`, `${i}:{{ outputs.s0 }}`, { depends_on: [i < STEPS - 1 ? `s${i - 1}` : "gate"] })),
  ]);
  return withGateway(site, async (gateway) => {
    const id = await gateway.start("large");
    await gateway.reached("large", "awaiting_user");
    return { id, hashes: [hashOf(text), ...later.map((i) => hashOf(`${i}:${text}`))] };
  });
}

/** Reads an answer to its end, fails unless it is whole, and gives the seconds that it took. */
async function readWhole(answer: AsyncIterable<Uint8Array>, hashes: string[]): Promise<number> {
  const start = performance.now();
  const { status, steps: all } = await parseCondensed(answer);
  const steps = all.filter(({ id }) => id !== "gate");
  const whole = steps.filter(({ input, output }, i) => output === hashes[i] && (i === 0 || input.text === output));
  if (status !== "ok" || steps.length !== STEPS || whole.length !== STEPS)
    throw new Error(`The run is shown as ${status}, with ${whole.length} of ${STEPS} steps whole.`);
  return (performance.now() - start) / 1000;
}

async function byCommand(site: Site, id: string, hashes: string[]): Promise<Reading> {
  const args = [...NODE_FLAGS, "--import", LAST_STATUS.href, MAIN, "runs", "show", id, "--json"];
  const child = spawn(process.execPath, args, { cwd: site.dir, env: site.env, stdio: ["ignore", "pipe", "inherit"] });
  const [seconds, [code]] = await Promise.all([readWhole(child.stdout, hashes), once(child, "close")]);
  if (code !== 0) throw new Error(`runs show exited with ${code}.`);
  return { seconds, megabytes: peakMegabytes(site.lines("last-status.txt").join("\n")) };
}

const approve = (site: Site, id: string): Promise<number> =>
  withGateway(site, async (gateway) => {
    const { waits } = (await (await gateway.ask(`/runs/${id}/waits`)).json()) as Waits;
    const token = waits[0]?.buttons.find(({ label }) => label === "Approve")?.token;
    await gateway.ask("/chat/operator/clicks", JSON.stringify({ token }));
    await until(() => newestRun(site, "large")?.status !== "awaiting_user");
    await gateway.reached("large");
    return peakMegabytes(statusOf(gateway.pid));
  });

const byApi = (site: Site, id: string, hashes: string[]): Promise<Reading> =>
  withGateway(site, async (gateway) => {
    const { body } = await gateway.ask(`/runs/${id}`);
    if (!body) throw new Error("The answer has no body.");
    return { seconds: await readWhole(body, hashes), megabytes: peakMegabytes(statusOf(gateway.pid)) };
  });

export async function measureLargeRun(): Promise<boolean> {
  console.log(`\nPeak memory, in MB, of approving and then reading a run of ${STEPS} steps of 3.9 MB`);
  const { approving, rounds } = await inFreshSite(async (site) => {
    const { id, hashes } = await makeRun(site);
    return {
      approving: await approve(site, id),
      rounds: await interleave(ROUNDS, {
        "runs show --json": () => byCommand(site, id, hashes),
        "GET /api/runs/ID": () => byApi(site, id, hashes),
      }),
    };
  });
  const approved = row("a gateway that ends it", [approving], { under: 300 });
  return (["runs show --json", "GET /api/runs/ID"] as const)
    .map((way) =>
      row(
        way,
        rounds.map((round) => round[way].megabytes),
        { under: 300 },
        `${figure(median(rounds.map((round) => round[way].seconds)))} s`,
      ),
    )
    .every((met) => met && approved);
}
