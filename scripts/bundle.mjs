// Joins what `tsc` wrote into a few files, since Node loads hundreds of small ones slowly.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "vite";
import { LIMITS } from "#baton/base/limits";
import { BUNDLED_DIR } from "#baton/base/package";
import { readSource } from "#baton/base/source/read";
import { findSkillFiles } from "#baton/services/skills/find";
import { loadSkill } from "#baton/services/skills/load";
import { pack } from "#baton/services/skills/precompiled";
import { LAUNCHER } from "./launcher.mjs";

/** The libraries that every command needs. The others stay apart, and are loaded when they are used. */
const INLINED = [
  "@exodus/bytes",
  "commander",
  "croner",
  "eventemitter3",
  "fastest-levenshtein",
  "isexe",
  "nunjucks",
  "p-queue",
  "p-timeout",
  "picomatch",
  "smol-toml",
  "which",
  "yaml",
  "zod",
];

const skills = await Promise.all(
  (await findSkillFiles(BUNDLED_DIR, [])).map(async (file) => ({
    source: readSource(file, LIMITS.skillFileBytes),
    loaded: await loadSkill(file),
  })),
);

await build({
  configFile: false,
  logLevel: "warn",
  define: { PRECOMPILED: JSON.stringify(pack(skills)) },
  // The same library as ES modules, so that what Baton does not use can be left out.
  resolve: { alias: { yaml: resolve("node_modules/yaml/browser/index.js") } },
  ssr: { noExternal: INLINED },
  build: {
    ssr: true,
    target: "node20",
    outDir: "dist/bin",
    assetsDir: "",
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: { baton: "dist/src/app/cli/main.js" },
      // This entry reads its tables of encodings from files beside it.
      external: ["@exodus/bytes/encoding.js"],
      output: {
        // What listing the skills needs, nearly every command needs too.
        codeSplitting: { groups: [{ name: "core", test: /app\/cli\/commands\/skills\.js$/ }] },
        // Names stay, for stack traces.
        minify: { compress: false, mangle: false, codegen: { removeWhitespace: true } },
      },
    },
  },
});
// The thread that parses web pages, PDFs and large skills is found beside its caller, and needs little of the core.
writeFileSync("dist/bin/worker.js", 'import "../src/services/threads/worker.js";\n');
writeFileSync("dist/bin/baton.js", LAUNCHER + readFileSync("dist/bin/baton.js", "utf8"));
chmodSync("dist/bin/baton.js", 0o755);
