import { expect, test, vi } from "vitest";
import { examine } from "../../../src/app/setup/doctor/examine.ts";
import { install } from "../../support/installation.ts";
import { exec } from "../../support/site.ts";

vi.mock("../../../src/services/process/environment.ts", async (original) => {
  const real = await original();
  return { ...real, findProgram: (name, env) => (name === "perl" ? undefined : real.findProgram(name, env)) };
});

test("without Landlock, only a bundled or vouched program keeps its declared risk", async () => {
  const { site, play } = await install({ skills: { risk: { vouched: "low" } } });
  for (const name of ["plain", "vouched"])
    site.skill(name, { metadata: { capabilities: ["filesystem-read"] }, entrypoint: { command: "echo ran" } });
  const outcomes = [];
  for (const name of ["plain", "vouched", "group-commits"])
    outcomes.push(
      (await play([exec("go", name, { with: { log: "abc feat: a", text: "abc feat: a" } })])).status ===
        "awaiting_user",
    );
  expect(outcomes).toEqual([true, false, false]);

  site.configure({ models: {} });
  const found = (await examine(site.config())).find(({ area }) => area === "confinement");
  expect(found).toMatchObject({ level: "warn", text: expect.stringContaining("every program is high-risk unless") });
});
