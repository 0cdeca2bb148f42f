import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../../src/services/process/environment.ts";
import { install } from "../../support/installation.ts";
import { exec } from "../../support/site.ts";
import { program, READS, trying } from "./programs.ts";

describe("a confined program hears the truth from git about tracked files that are closed to it", () => {
  const FILES = [".envrc", "app/.env.test", "app/dev.txt", "baton.yaml"];

  async function committed(workspace = ".", others = {}) {
    const { site, play } = await install({ workspaces: { flow: workspace, ...others } });
    for (const path of [...FILES.slice(0, 3), "a.txt"]) site.write(path, "KEY=1\n");
    symlinkSync("app/dev.txt", join(site.dir, ".env"));
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: site.dir });
    git("init", "--quiet");
    git("add", ...FILES, ".env", "a.txt");
    git("commit", "--quiet", "-m", "Add settings");
    const touch = () => execFileSync("touch", FILES, { cwd: site.dir });
    const running = (
      script = `git status --porcelain -uno; git diff --stat; ${trying(["cat .envrc"])}`,
      may = READS,
    ) => {
      program(site, "status", may, script);
      return play([exec("go", "status")]);
    };
    return { site, git, touch, running };
  }

  test("when they have just been committed, touched or edited", async () => {
    const { site, touch, running } = await committed();
    expect((await running()).final_text).toBe("no");
    touch();
    expect((await running()).final_text).toBe("no");
    for (const path of [".envrc", "a.txt"]) site.write(path, "KEY=2\n");
    expect((await running("git status --porcelain -uno")).final_text.trim()).toBe("M .envrc\n M a.txt");
    const counting = (paths) => running(`git diff -- ${paths} 2>/dev/null | grep -c '^+KEY'; true`);
    expect((await counting(".")).error).toMatch(/cannot read \.envrc[\s\S]*git diff -- ':!\.envrc'/);
    expect((await counting("':!.envrc'")).final_text).toBe("1");
  });

  test("in a linked worktree, whose index is made anew", async () => {
    const { git, running } = await committed("./tree");
    git("worktree", "add", "--quiet", "--detach", "tree");
    const status = () => running("git status --porcelain -uno -- .envrc app; echo end");
    for (let i = 0; i < 3; i++) expect((await status()).final_text).toBe("end");
    git("-C", "tree", "read-tree", "HEAD");
    expect((await status()).final_text).toBe("end");
  });

  test("once the index's lock is free again", async () => {
    const { site, touch, running } = await committed();
    const lock = site.write(".git/index.lock", "");
    touch();
    for (let i = 0; i < 2; i++) await running("true");
    rmSync(lock);
    expect((await running()).final_text).toBe("no");
  });

  test("while Baton takes that lock only for a file that was touched and not edited", async () => {
    const { site, git, running } = await committed();
    await running();
    site.write(".envrc", "KEY=2\n");
    site.write("a.txt", "KEY=2\n");
    git("add", "a.txt");
    const changedAt = () => statSync(join(site.dir, ".git")).ctimeMs;
    const before = changedAt();
    expect([(await running("true")).status, changedAt()]).toEqual(["ok", before]);
  });

  test("in another chat's workspace", async () => {
    const { site, git, running } = await committed(".", { "telegram:-1009": "./team" });
    const notes = site.write("team/notes.txt", "theirs");
    git("add", notes);
    git("commit", "--quiet", "-m", "Add notes");
    for (const time of [1, 2]) {
      utimesSync(notes, time, time);
      expect((await running("git status --porcelain -uno; echo end")).final_text).toBe("end");
    }
  });

  test("and about names that are not UTF-8", async () => {
    const { site, git, running } = await committed();
    const latin = (path) => Buffer.from(`${site.dir}/${path}`, "latin1");
    writeFileSync(latin("caf\xe9.txt"), "menu\n");
    const closed = [".env.caf\xe9", ".caf\xe9"];
    for (const name of closed) writeFileSync(latin(name), "secret\n");
    expect((await running("e=$(printf '\\351'); cat caf$e.txt .env.caf$e .caf$e 2>/dev/null; true")).final_text).toBe(
      "menu",
    );
    for (const name of closed) rmSync(latin(name));
    git("add", "caf*.txt");
    git("commit", "--quiet", "-m", "Add a menu");
    utimesSync(latin("caf\xe9.txt"), 1, 1);
    expect((await running()).final_text).toBe("no");
    mkdirSync(latin("d\xe9"));
    expect((await running()).error).toContain("whose name is not UTF-8");
  });

  test("and about Git LFS files (needs git-lfs)", async (context) => {
    if (!findProgram("git-lfs", process.env) && !process.env.CI) context.skip();
    const { site, git, running } = await committed();
    git("lfs", "install", "--local");
    git("lfs", "track", "*.bin");
    git("add", ".gitattributes", site.write("large.bin", "content"));
    git("commit", "--quiet", "-m", "Add a large file");
    utimesSync(join(site.dir, "large.bin"), 1, 1);
    site.write("a.txt", "KEY=2\n");
    const counting = "git status --porcelain -uno 2>/dev/null | wc -l";
    expect((await running(counting)).final_text).toBe("1");
    expect((await running(counting, ["network"])).error).toContain("could not run a filter");
  });

  test.for([
    ["the index stays locked", ({ site }) => site.write(".git/index.lock", "")],
    ["the file's time is in the future", ({ site }) => utimesSync(join(site.dir, ".envrc"), 2 ** 32, 2 ** 32)],
    [
      "a filter rewrites the file",
      ({ site, git }) => {
        site.write(".gitattributes", ".envrc filter=reverse\n");
        git("config", "filter.reverse.clean", "tr KEY YEK");
        git("add", "--renormalize", ".envrc");
        git("commit", "--quiet", "-m", "Hide a setting");
        utimesSync(join(site.dir, ".envrc"), 1, 1);
      },
    ],
    [
      "the repository is another user's",
      ({ site }, context) => {
        if (process.getuid() !== 0) context.skip("the tests do not run as root");
        site.write(".gitconfig", "[safe]\n\tdirectory = *\n");
        execFileSync("chown", ["-R", "65534", join(site.dir, ".git")]);
      },
    ],
  ])("or else its step fails, as when %s", async ([, hinder], context) => {
    const repository = await committed();
    repository.touch();
    hinder(repository, context);
    const { error } = await repository.running("git status --porcelain -uno 2>/dev/null | wc -l");
    expect(error).toContain("cannot read .envrc to see whether it has changed");
    expect((await repository.running("git log -1 --format=%an")).final_text).toBe("Test");
  });

  test("and runs nothing that the repository names", async () => {
    const { site, git, touch, running } = await committed();
    const marker = join(site.dir, ".git/ran");
    const script = site.write(".git/hooks/post-index-change", `#!/bin/sh\ntouch ${marker}\ncat\n`);
    execFileSync("chmod", ["+x", script]);
    site.write(".gitattributes", "* filter=mine\n");
    for (const key of ["core.fsmonitor", "filter.mine.clean"]) git("config", key, script);
    touch();
    const { final_text } = await running(
      `git -c core.fsmonitor= diff-files --name-only -- ${FILES.join(" ")}; echo end`,
    );
    expect([final_text, existsSync(marker)]).toEqual(["end", false]);
  });
});
