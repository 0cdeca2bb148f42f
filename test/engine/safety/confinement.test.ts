import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../../src/base/clock.ts";
import { LIMITS } from "../../../src/base/limits.ts";
import { runProcess } from "../../../src/services/process/run.ts";
import { install, tool } from "../../support/installation.ts";
import { unprivileged } from "../../support/postgres.ts";
import { exec, until } from "../../support/site.ts";
import { newSite } from "../../support/team.ts";
import { program, READS, trying, WRITES } from "./programs.ts";

/** A folder outside the site. */
const elsewhere = () => newSite().dir;

describe.for(["root", "an ordinary user"])("as %s", (who) => {
  function account(context) {
    const isRoot = process.getuid() === 0;
    if (who === "root" && !isRoot) context.skip("the tests do not run as root");
    return who === "root" ? {} : unprivileged();
  }

  test("a read-only program reaches what it may, and nothing else", async (context) => {
    const user = account(context);
    const site = newSite({
      workspaces: { "use-probe": "./work", "telegram:-1009": "./theirs" },
      skills: { paths: { probe: { read: ["~/.kube"] } } },
    });
    const home = join(site.dir, "me");
    site.env.HOME = home;
    site.env.PATH = `${home}/.local/bin:${home}/.cargo/bin:${site.env.PATH}`;
    const closed = [
      ...["baton.yaml", ".env", ".env.production", "work/.env", "theirs/plan.md", "work/attachments/another/cv.pdf"],
      ...["home/token", "home/runs/another/workspace/report.md", "home/chats/another/a.txt", "home/mcp/wiki.json"],
      ...["me/.ssh/id_ed25519", "me/.netrc", "me/.config/git/credentials", "me/.local/share/keyrings/login"],
      ...["me/.cargo/credentials.toml", "me/dotfiles/aws/credentials"],
    ];
    const open = [
      ...["README.md", ".env.example", "work/notes.md", "me/notes.txt", "me/.kube/config", "me/.fonts/a.ttf"],
      ...[
        "me/.config/git/ignore",
        "me/.gitconfig.local",
        "me/.local/lib/python3/a.py",
        "me/.local/pipx/venvs/tool/lib/b.py",
      ],
      ...["home/toolchains/tex/a.sty", "home/skills/managed/notes.md"],
    ];
    for (const path of [...closed, ...open].filter((each) => each !== "baton.yaml")) site.write(path, "# text\n");
    site.write("me/.gitconfig", "[include]\n\tpath = ~/.gitconfig.local\n[user]\n\tname = Someone\n");
    execFileSync("chmod", ["+x", site.write("me/.local/pipx/venvs/tool/bin/tool", "#!/bin/sh\n")]);
    for (const folder of [".local/bin", ".cargo/bin"]) mkdirSync(join(home, folder));
    symlinkSync("../pipx/venvs/tool/bin/tool", join(home, ".local/bin/tool"));
    symlinkSync("dotfiles/aws", join(home, ".aws"));
    symlinkSync("../home/token", join(site.dir, "work/link"));

    const at = (path) => `'${join(site.dir, path)}'`;
    const refused = [
      ...[...closed, "home/baton.db", "work/link"].map((path) => `cat ${at(path)}`),
      ...["home", "home/runs", "me/.ssh"].map((path) => `ls ${at(path)}`),
      "cat /proc/$PPID/environ",
      `ln ${at("home/token")} $TMPDIR/hard`,
      ...["work/new", "work/notes.md", "skills/probe/run.sh", "home/new", "me/.profile", "me/.kube/config"].map(
        (path) => `echo x >> ${at(path)}`,
      ),
      `rm -f ${at("README.md")}`,
      `node -e 'fs.openSync(process.argv[1], fs.constants.O_TRUNC)' ${at("README.md")}`,
    ];
    const allowed = [
      ...open.map((path) => `cat ${at(path)}`),
      ...["cat /etc/passwd", "tool", "git config user.name", "echo x > $TMPDIR/scratch", "mktemp", "node -e 1"],
    ];
    program(site, "probe", READS, trying([...refused, ...allowed]));
    if (user.uid) execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, site.dir]);

    const { stdout, stderr } = await site.cli(["run", "use-probe"], user);
    const results = stdout.trim().split("\n");
    expect(
      [...refused, ...allowed].filter((_, i) => results[i] === "yes"),
      stderr,
    ).toEqual(allowed);
  });

  test("a writing program writes to its workspace and its skills.paths, and nowhere else", async (context) => {
    const user = account(context);
    const site = newSite({ workspaces: { "use-probe": "./work" }, skills: { paths: { probe: { write: ["./out"] } } } });
    mkdirSync(join(site.dir, "work"));
    program(
      site,
      "probe",
      WRITES,
      trying(["mkdir a && echo x > a/b && mv a/b c", "echo x > ../out/d", "echo x > ../e"]),
    );
    if (user.uid) execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, site.dir]);
    expect(await site.cli(["run", "use-probe"], user)).toMatchObject({ stdout: "yes\nyes\nno\n" });
  });
});

test("a program writes to its run's own folder, and its temporary one goes with it", async () => {
  const { site, run } = await install();
  program(site, "probe", READS, 'echo x > kept; echo x > "$TMPDIR/scratch"; echo "$TMPDIR"');
  const { status, final_text, workspace } = await run("use-probe");
  expect([status, readdirSync(workspace)]).toEqual(["ok", ["kept"]]);
  expect(final_text).toContain("/tmp-");
  await until(() => !existsSync(final_text));
});

test("a file that appears between two programs is closed or open like any other", async () => {
  const { site, run } = await install();
  const project = site.write("app/README.md", "").replace("/README.md", "");
  site.configure({ workspaces: { "use-probe": "./app" } });
  program(site, "probe", READS, trying([`cat ${project}/.env`, `cat ${site.dir}/new.txt`]));
  for (let i = 0; i < 3; i++) await run("use-probe");
  site.write("app/.env", "KEY=1");
  site.write("new.txt", "");
  expect((await run("use-probe")).final_text).toBe("no\nyes");
});

test("a granted path that has become a link grants nothing, and a workspace that is configured by a link works", async () => {
  const { site, run } = await install({ workspaces: { "use-probe": "./link" } });
  const file = site.write("real/key", "secret");
  symlinkSync("real", join(site.dir, "link"));
  const hooks = { signal: new AbortController().signal, clock: systemClock, onSpawn: async () => {}, redact: String };
  const reading = (folder) => {
    const grants = { list: [], read: ["/usr", "/etc", join(site.dir, folder)], write: [] };
    return runProcess({ argv: ["/bin/cat", file], cwd: "/", env: {}, timeoutMs: 10_000, grants }, hooks);
  };
  expect((await reading("real")).text).toBe("secret");
  await expect(reading("link")).rejects.toThrow("Permission denied");
  program(site, "probe", WRITES, "echo x > made; cat key made");
  expect((await run("use-probe")).final_text).toBe("secretx");
});

test("a refusal says what the program may reach, and names skills.paths", async () => {
  const { site, run } = await install();
  program(site, "probe", READS, `cat ${site.dir}/baton.yaml`);
  const { error, workspace } = await run("use-probe");
  expect(error).toContain(`It can write only to ${workspace} and $TMPDIR`);
  expect(error).toMatch(/Permission denied[\s\S]*skills\.paths\.probe/);
});

test("a skill's own variables and assembled files get it no further", async () => {
  const { site, run } = await install({ workspaces: { "use-assembler": "./work" } });
  site.write("work/notes.md", "mine");
  const key = site.write(".ssh/key", "secret");
  program(site, "namer", READS, `cat ${key}`, { env: { SSL_CERT_FILE: key, PATH: `${site.dir}/.ssh:/usr/bin:/bin` } });
  program(site, "assembler", READS, "true", { assemble: [{ into: "notes.md", from_template: "theirs" }] });
  expect((await run("use-namer")).error).toContain("Permission denied");
  expect((await run("use-assembler")).error).toContain("must declare filesystem-write");
  expect(site.lines("work/notes.md")).toEqual(["mine"]);
});

test("its arguments and variables reach it unchanged, and run nothing before it is confined", async () => {
  const { site, run } = await install();
  const key = site.write(".ssh/key", "secret");
  const env = { PERL5OPT: `-Mstrict;system("cat",q(${key}))`, TEXT: "a=b \n é" };
  const args = ["", " two\n words ", "go", "é🚀"];
  program(site, "probe", READS, `printf '[%s]' "$@" "$TEXT"; test -e /proc/self/fd/3 || echo closed`, { env, args });
  for (const _ of ["a new launcher", "a spare one"])
    expect((await run("use-probe")).final_text).toBe(
      `${[...args, env.TEXT].map((text) => `[${text}]`).join("")}closed`,
    );
});

test("only a program that declares the network gets a proxy's login", async () => {
  const { site, run } = await install();
  site.env.HTTPS_PROXY = "http://baton:correct-horse@127.0.0.1:9";
  for (const name of ["filesystem-read", "network-read"])
    program(site, name, [name], "env | grep -c ^HTTPS_PROXY; true");
  expect([(await run("use-filesystem-read")).final_text, (await run("use-network-read")).final_text]).toEqual([
    "0",
    "1",
  ]);
});

describe("a writable folder is granted whole", () => {
  test.for([".git/HEAD", "app/.git/HEAD", ".env", ".baton/skills/a/notes.md"])(
    "so one with %s makes a program high",
    async (path) => {
      const { site, run, approve } = await install({ workspaces: { "use-probe": "./work" } });
      site.write(`work/${path}`, "");
      program(site, "probe", WRITES, trying(["echo x > made", "cat ../baton.yaml"]));
      const waiting = await run("use-probe");
      expect(waiting.open[0].content.reason).toMatchObject({
        code: "exposed",
        name: expect.stringMatching(/\.(git|env|baton)/),
      });
      expect((await approve(waiting)).final_text).toBe("yes\nno");
    },
  );

  test("and so does one that holds Baton's state, unless the operator vouches", async () => {
    const paths = { write: ["."] };
    const { site, run } = await install({
      skills: { paths: { probe: paths, vouched: paths }, risk: { vouched: "medium" } },
    });
    for (const name of ["probe", "vouched"]) program(site, name, WRITES, "echo ran");
    expect([(await run("use-probe")).status, (await run("use-vouched")).status]).toEqual(["awaiting_user", "ok"]);
  });

  test("but skills that a program leaves there are moved aside", async () => {
    const { site, run } = await install({ workspaces: { "use-probe": "./work" } });
    mkdirSync(join(site.dir, "work"));
    program(site, "probe", WRITES, "mkdir -p .baton/skills/mine");
    const { error, id } = await run("use-probe");
    expect(error).toContain("where skills are kept");
    expect(readdirSync(join(site.dir, "work"))).toEqual([`.baton-refused-${id}`]);
  });
});

test("a high-risk program and exec_command wait, and then run unconfined", async () => {
  const { site, run, play, approve } = await install();
  const command = `grep -c dirs ${site.dir}/baton.yaml`;
  program(site, "probe", ["shell"], command);
  for (const waiting of [await run("use-probe"), await play([tool("go", "exec_command", { command })])])
    expect([waiting.status, (await approve(waiting)).final_text]).toEqual(["awaiting_user", "1"]);
});

test("doctor and skills inspect say that programs are confined", async () => {
  const site = newSite();
  program(site, "probe", READS, "true");
  program(site, "free", ["shell"], "true");
  expect((await site.cli(["doctor"])).stdout).toContain("confined by Landlock");
  expect((await site.cli(["skills", "inspect", "use-probe"])).stdout).toContain("probe runs confined.");
  expect((await site.cli(["skills", "inspect", "free", "--json"])).json.programs).toMatchObject([{ confined: false }]);
});

describe("in a workspace that holds something closed, a program", () => {
  test("cannot read a .env in a subfolder, even one that has just appeared", async () => {
    const { site, play } = await install({ workspaces: { flow: "./work" } });
    const files = ["apps/api/index.js", "apps/api/.env.example", "apps/api/.env.local", "apps/web/.env"];
    for (const path of files.slice(0, 3)) site.write(`work/${path}`, "x");
    site.write("work/apps/web/index.js", "x");
    program(site, "probe", READS, trying(files.map((path) => `cat ${path}`)));
    expect((await play([exec("go", "probe")])).final_text).toBe("yes\nyes\nno\nno");
    site.write(`work/${files[3]}`, "x");
    expect((await play([exec("go", "probe")])).final_text).toBe("yes\nyes\nno\nno");
  });

  test("can still list and search the folders above a .env", async () => {
    const { site, play } = await install({ workspaces: { flow: "./work" } });
    for (const path of [".env", "a.py", "apps/api/.env", "apps/api/helper.py"]) site.write(`work/${path}`, "# TODO\n");
    site.write("work/apps/api/main.py", "import glob, helper\nprint(len(glob.glob('**/*.py', recursive=True)))\n");
    site.write("work/apps/.env.d/local", "# TODO\n");
    const latin = (path) => Buffer.from(`${site.dir}/work/old/${path}`, "latin1");
    mkdirSync(latin("caf\xe9"), { recursive: true });
    writeFileSync(latin("caf\xe9/.env"), "# TODO\n");
    program(site, "count", READS, "grep -rs TODO . | wc -l; ls apps/*/*.py | wc -l; /usr/bin/python3 apps/api/main.py");
    expect((await play([exec("go", "count")])).final_text).toBe("2\n2\n3");
  });

  test("cannot read a .env however deep it lies, or behind a link, but can read a virtual environment of that name", async () => {
    const { site, play } = await install({ workspaces: { flow: "./work" } });
    for (let i = 0; i < 2100; i++) mkdirSync(join(site.dir, `work/data/${i}/a`), { recursive: true });
    const files = [
      "data/999/a/.env",
      ".baton/.env",
      "venv/.env",
      "linked/api/.env",
      "linked/api/a.txt",
      "tools/.env/pyvenv.cfg",
    ];
    symlinkSync(join(site.write("work/venv/pyvenv.cfg", ""), "../.."), join(site.dir, "work/loop"));
    symlinkSync(elsewhere(), join(site.dir, "work/linked"));
    for (const path of files) site.write(`work/${path}`, "x");
    program(site, "probe", READS, trying(files.map((path) => `cat ${path}`)));
    expect((await play([exec("go", "probe")])).final_text).toBe("no\nno\nno\nno\nyes\nyes");
  });

  test("does not start if there are too many folders to search, even when the operator vouches for it", async () => {
    const { site, run, approve } = await install({ skills: { risk: { trusted: "low", free: "high" } } });
    const { projectFolders } = LIMITS;
    onTestFinished(() => Object.assign(LIMITS, { projectFolders }));
    LIMITS.projectFolders = 1000;
    for (let i = 0; i < 1000; i++) mkdirSync(join(site.dir, `data/${i}`), { recursive: true });
    for (const name of ["probe", "trusted", "free"]) program(site, name, READS, "echo ran");
    for (const name of ["probe", "trusted"]) expect((await run(`use-${name}`)).error).toContain("over 1,000 folders");
    expect((await approve(await run("use-free"))).final_text).toBe("ran");
  });

  test("reads its own skill's .env, but not another's, wherever that is installed", async () => {
    const { site, run } = await install();
    const others = ["skills/.env", "skills/other/scripts/.env", "home/skills/managed/.env", ".baton/skills/a/.env"];
    const files = ["skills/probe/.env", "skills/other/notes.md", ...others];
    program(site, "probe", READS, trying(files.map((path) => `cat ${site.dir}/${path}`)));
    for (let i = 0; i < 2; i++) await run("use-probe");
    for (const path of files) site.write(path, "KEY=1");
    expect((await run("use-probe")).final_text).toBe("yes\nyes\nno\nno\nno\nno");
  });

  test("does not get the project's .env by being the project", async () => {
    const { site, play } = await install({ workspaces: { flow: "./skills/probe" } });
    program(site, "probe", READS, trying([`cat ${site.write("skills/probe/.env", "KEY=1")}`]));
    expect((await play([exec("go", "probe")])).final_text).toBe("no");
  });

  test.for([
    ["grep -r TODO . | wc -l", "failed"],
    ['cd "$TMPDIR"; grep -r TODO "$BATON_PROJECT_DIR" | wc -l', "failed"],
    ["cd teams && find all | wc -l", "failed"],
    ["ls /proc; mkdir docs/cache; echo 'skipped 1 of all teams: permission denied' >&2; grep -r TODO docs", "ok"],
  ])("that runs %s beside another chat's files is %s", async ([script, status]) => {
    const { site, play } = await install({
      workspaces: { flow: "./work", "telegram:-1009": "./work/teams/all/theirs" },
    });
    for (const path of ["docs/a.txt", "teams/all/theirs/plan.txt"]) site.write(`work/${path}`, "TODO\n");
    program(site, "count", READS, script);
    const error = status === "ok" ? null : expect.stringContaining("nor list a folder");
    expect(await play([exec("go", "count")])).toMatchObject({ status, error });
  });

  test("searches it without reading another run's attachment, even one that arrives meanwhile", async () => {
    const { site, start, settled } = await install({ workspaces: { "use-count": "./work" } });
    site.write("work/a.txt", "TODO\n");
    const waiting = 'touch "$TMPDIR/began"; until test -e attachments/another/cv.txt; do sleep 0.05; done';
    program(site, "count", READS, `${waiting}; grep -rs TODO .; true`);
    const id = await start("use-count");
    const begun = () => readdirSync(site.home, { recursive: true }).some((path) => path.endsWith("began"));
    await until(begun);
    site.write("work/attachments/another/cv.txt", "TODO\n");
    expect((await settled(id)).final_text).toBe("./a.txt:TODO");
    expect((await settled(await start("use-count"))).final_text).toBe("./a.txt:TODO");
  });

  test.for([
    ["another run's attachment", "work/attachments/another/cv.txt", {}],
    ["another chat's workspace", "work/theirs/plan.txt", { "telegram:-1009": "./work/theirs" }],
  ])("that may write cannot read %s unasked", async ([, path, others]) => {
    const { site, play } = await install({ workspaces: { flow: "./work", ...others } });
    program(site, "probe", ["filesystem-write"], `cat ${site.write(path, "private")}`);
    expect((await play([exec("go", "probe")])).open[0].content.reason.code).toBe("exposed");
  });
});
