/** The benchmark's workers run on the built product, where no compiler sees what they import. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/site.ts";

const WORKERS = join(REPOSITORY, "bench/workers");

test("what the benchmark's workers import from the product is there", async () => {
  const imports = readdirSync(WORKERS).flatMap((file) => [
    ...readFileSync(join(WORKERS, file), "utf8").matchAll(/import \{([^}]+)\} from "\.\.\/\.\.\/dist\/(.+)\.js"/g),
  ]);
  expect(imports.length).toBeGreaterThan(5);
  for (const [, names, path] of imports) {
    const exported = Object.keys(await import(join(REPOSITORY, `${path}.ts`)));
    expect(exported, path).toEqual(expect.arrayContaining(names.match(/\w+/g)));
  }
});
