import { expect, test } from "vitest";
import { parseAddress } from "../../../src/features/skill-sources/address.ts";

const parse = (typed) => parseAddress(typed, { cwd: import.meta.dirname, env: {} });
const GITHUB = "https://github.com/acme/ops";

test.each([
  ["acme/ops", { source: GITHUB, remote: `${GITHUB}.git` }],
  ["acme/ops@release#v2", { source: GITHUB, skill: "release", ref: "v2" }],
  ["github:acme/ops.git/skills/pdf", { source: GITHUB, folder: "skills/pdf" }],
  ["gitlab:acme/ops", { source: "https://gitlab.com/acme/ops" }],
  [`${GITHUB}/blob/main/skills/pdf/SKILL.md?plain=1`, { source: GITHUB, page: "main/skills/pdf" }],
  ["https://gitlab.com/a/b/c/-/tree/main/x", { source: "https://gitlab.com/a/b/c", page: "main/x" }],
  ["git@example.com:acme/ops.git#feature/x", { source: "git@example.com:acme/ops.git", ref: "feature/x" }],
  ["https://token@github.com/acme/ops/", { source: GITHUB, remote: "https://token@github.com/acme/ops" }],
  ["ssh://git:hunter2@example.com/ops", { source: "ssh://git@example.com/ops" }],
])("%s is understood", (typed, expected) => {
  expect(parse(typed)).toMatchObject(expected);
});

test.each([
  ["ext::true", /neither a folder nor a git address/],
  ["--upload-pack=true", /neither a folder nor a git address/],
  ["ftp://example.com/ops", /does not fetch by "ftp:"/],
  ["ssh://-oBatchMode=yes/ops", /no usable host/],
  ["acme/ops#--upload-pack=true", /not the name of a branch/],
  ["acme/ops#main:refs/heads/x", /not the name of a branch/],
  ["acme/ops#", /not the name of a branch/],
  ["acme/ops/../../x", /leaves the source's folder/],
  ["./no-such-folder", /There is no folder/],
  ["me:hunter2@example.com:ops", /^"…@example.com:ops" is neither/],
])("%s is refused", (typed, message) => {
  expect(() => parse(typed)).toThrow(message);
});
