import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../../src/services/process/environment.ts";
import { workbench } from "./workbench.ts";

/** A repository in `folder`, with one changed file and one that is only touched. */
function repository(folder = ".", bench = workbench()) {
  const options = { cwd: bench.at(folder), env: bench.env, encoding: "utf8", stdio: "pipe" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.org", ...args], options);
  bench.put(`${folder}/a.txt`, "old\n");
  bench.put(`${folder}/same.txt`, "same\n");
  git("init");
  git("add", "a.txt", "same.txt");
  git("commit", "-m", "First");
  bench.put(`${folder}/a.txt`, "new\n");
  utimesSync(bench.at(`${folder}/same.txt`), 1, 1);
  bench.put("../spy", `#!/bin/sh\ntouch '${bench.at("../ran")}'\nexit 1\n`, 0o755);
  return {
    ...bench,
    git,
    spy: bench.at("../spy"),
    ran: () => existsSync(bench.at("../ran")),
    diff: async (args) => (await bench.call("git_diff", args)).text,
  };
}

describe.skipIf(!findProgram("git", process.env))("git_diff (needs git)", () => {
  test("shows unstaged or staged changes, and writes nothing", async () => {
    const { git, diff, at, put } = repository("app");
    const index = readFileSync(at("app/.git/index"));
    expect(await diff({ workdir: "app" })).toMatch(/^diff --git a\/a.txt .*-old\n\+new\n$/s);
    expect(await diff({ workdir: "app", path: "same.txt" })).toBe("");
    expect(await diff({ workdir: "app", staged: true })).toBe("");
    expect(readFileSync(at("app/.git/index"))).toEqual(index);
    git("add", "a.txt");
    put("app/deep/untracked", "");
    expect(await diff({ workdir: "app/deep", staged: "true", path: "../a.txt" })).toContain("+new");
  });

  test("a path is never an option, and stays inside", async () => {
    const { diff, at } = repository();
    expect(await diff({ path: "--output=written" })).toBe("");
    expect(existsSync(at("written"))).toBe(false);
    await expect(diff({ path: "../spy" })).rejects.toThrow("outside the workspace");
  });

  test.each([
    "diff.external",
    "diff.x.command",
    "diff.x.textconv",
    "core.fsmonitor",
    "filter.x.clean",
    "filter.x.process",
  ])("does not run %s", async (key) => {
    const { git, put, spy, ran, diff } = repository();
    put(".gitattributes", "* diff=x filter=x");
    git("config", "include.path", "more");
    git("config", "--file", ".git/more", key, spy);
    git("config", "filter.x.required", "true");
    expect(await diff()).toContain("+new");
    expect(ran()).toBe(false);
  });

  test.skipIf(!findProgram("git-lfs", process.env) && !process.env.CI)(
    "shows a Git LFS file only if its content or mode has changed (needs git-lfs)",
    async () => {
      const { git, put, at, diff } = repository();
      const names = ["touched.bin", "edited.bin", "deep/a b.bin", "runnable.bin", "pointer.bin"];
      git("lfs", "install", "--local");
      git("lfs", "track", "*.bin");
      for (const name of names) put(name, `the content of ${name}\n`);
      put("empty.bin", "");
      git("add", "--all");
      git("commit", "-m", "Add large files");
      put("edited.bin", "a line\n".repeat(1_000_000));
      put("new.bin", "new\n");
      git("add", "--intent-to-add", "new.bin");
      put("pointer.bin", git("show", ":pointer.bin"));
      utimesSync(at("empty.bin"), 1, 1);
      chmodSync(at("runnable.bin"), 0o755);
      for (const name of names) utimesSync(at(name), 1, 1);
      expect(await diff()).toBe(
        ["edited", "new", "runnable"].map((name) => `Git LFS file ${name}.bin differs\n`).join(""),
      );
      expect(await diff({ workdir: "deep", path: "a b.bin" })).toBe("");
    },
  );

  test("refuses a filter that it cannot switch off", async () => {
    const { git, spy, diff } = repository();
    git("config", "filter.a=b.clean", spy);
    await expect(diff()).rejects.toThrow("cannot switch off");
  });

  test("runs no hook, and nothing that a submodule configures", async () => {
    const outer = repository();
    const inner = repository("sub", outer);
    outer.git("add", "sub");
    inner.git("config", "filter.y.clean", outer.spy);
    outer.put("sub/.gitattributes", "* filter=y");
    outer.put(".git/hooks/post-index-change", outer.read("../spy"), 0o755);
    expect(await outer.diff()).toContain("+new");
    expect(outer.ran()).toBe(false);
  });

  test("does not fetch a missing object", async () => {
    const { git, at, spy, ran, diff } = repository();
    const blob = git("rev-parse", "HEAD:a.txt").trim();
    rmSync(at(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`));
    git("config", "remote.origin.url", at("."));
    git("config", "remote.origin.promisor", "true");
    git("config", "remote.origin.uploadpack", spy);
    await expect(diff()).rejects.toThrow("git exited");
    expect(ran()).toBe(false);
  });

  test("does not find or follow a repository above the workspace", async () => {
    const { diff, put } = repository("..");
    await expect(diff()).rejects.toThrow("not a git repository");
    put(".git", "gitdir: ../.git\n");
    await expect(diff()).rejects.toThrow("outside the workspace");
  });

  test("refuses a work tree or objects that lie outside", async () => {
    const { git, diff, put, outside } = repository();
    git("config", "core.worktree", outside);
    await expect(diff()).rejects.toThrow("outside the workspace");
    git("config", "--unset", "core.worktree");
    put(".git/objects/info/alternates", outside);
    await expect(diff()).rejects.toThrow("outside the workspace");
  });
});
