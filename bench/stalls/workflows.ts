/** Workflows and catalogs at their limits. */
import { statSync } from "node:fs";
import { emit, form, group, type Site } from "../../test/support/site.ts";
import { offers } from "../telegram.ts";
import { AFTER_READ, MB, prose, READ, times, tool } from "./material.ts";
import type { Input } from "./stage.ts";

const SKILLS = 5000;
const NOTES = 2000;
/** With the group and the last step, this makes the 10,000 instances that a run may have. */
const ITEMS = 9998;

function writeLoop(site: Site): void {
  site.workflow("loop", [
    group("each", [emit("say", `{{ n }} ${prose(300)}`)], { for_each: { n: times(ITEMS, (i) => i) }, parallel: 32 }),
    emit("end", "Did {{ data.each | length }}", { depends_on: ["each"] }),
  ]);
}

function writeSkills(site: Site): void {
  for (let i = 0; i < SKILLS; i++) site.skill(`skill-${i}`, { description: prose(200, i) }, prose(2000, i));
  site.workflow("wanted", [emit("say", "Hello")], { description: "Calibrates the telescope." });
}

const searchSkills: Input["give"] = async ({ telegram, chat, see }) => {
  await telegram.command({ chat, from: chat, text: "/meta list telescope" });
  await see("wanted");
};

export const WORKFLOWS: Record<string, Input> = {
  notes: {
    title: "memory_search over 2,000 notes of 20,000 characters",
    install(site) {
      const save = tool("save", "memory_save", { path: "note-{{ n }}.md", content: `topic{{ n }} ${prose(20_000)}` });
      site.workflow("remember", [
        group("each", [save], { for_each: { n: times(NOTES, (i) => i) }, parallel: 32 }),
        emit("end", "Saved", { depends_on: ["each"] }),
      ]);
      site.workflow("recall", [tool("find", "memory_search", { query: `topic7 ${prose(30)}`, max_results: 1 })]);
    },
    prepare: ({ run }) => run("remember"),
    give: ({ run, see }) => run("recall").then(() => see("[note-7.md]")),
  },
  "for-each": {
    title: "a for_each of 10,000 instances",
    install: writeLoop,
    give: ({ run, see }) => run("loop").then(() => see(`Did ${ITEMS}`)),
  },
  "show-run": {
    title: "reading a run of 10,000 instances through the API",
    install: writeLoop,
    prepare: ({ run }) => run("loop"),
    async give({ gateway }) {
      const { runs } = (await (await gateway.ask("/runs")).json()) as { runs: { id: string }[] };
      const { steps } = (await (await gateway.ask(`/runs/${runs[0]?.id}`)).json()) as { steps: unknown[] };
      if (steps.length !== ITEMS + 2) throw new Error(`The run shows ${steps.length} steps.`);
    },
  },
  "skill-file": {
    title: "a SKILL.md of 1 MB and 2,000 steps, loaded and started",
    async give({ site, run, see }) {
      const text = (i: number) => `${prose(320, i).replaceAll("\n", " ")} {{ outputs.s${i - 1}[-4:] }}`;
      const rest = times(1998, (i) => emit(`s${i + 1}`, text(i + 1), { depends_on: [`s${i}`] }));
      const last = emit("end", "Carried {{ outputs.s1998[-4:] }}", { depends_on: ["s1998"] });
      const { size } = statSync(site.workflow("long", [emit("s0", "flag"), ...rest, last]));
      if (size < 0.95 * MB) throw new Error(`The file has only ${size} bytes.`);
      await run("long");
      await see("Carried flag");
    },
  },
  choices: {
    title: "a form with 10,000 choices",
    install(site) {
      site.write("work/large.txt", JSON.stringify(times(10_000, (i) => `service-${i}`)));
      const field = { name: "service", type: "enum", required: true, choices: "{{ data.read }}" };
      site.workflow("choices", [
        READ,
        form("ask", [field], {}, AFTER_READ),
        emit("end", "Picked {{ data.ask.service }}", { depends_on: ["ask"] }),
      ]);
    },
    async give({ run, see, telegram, chat }) {
      await run("choices", "awaiting_user");
      await telegram.reply(await see(offers("service-0")), { from: chat, text: "service-9999" });
      await see("Picked service-9999");
    },
  },
  "bound-files": {
    title: "an approval that binds 10,000 files",
    install(site) {
      for (let i = 0; i < 10_000; i++) site.write(`work/pages/${i % 100}/${i}.txt`, prose(1000, i));
      const count = tool("count", "exec_command", { command: "find pages -type f | wc -l" }, { approval: true });
      site.workflow("bound", [count, emit("end", "Counted {{ outputs.count }}", { depends_on: ["count"] })]);
    },
    async give({ run, see, telegram, chat }) {
      await run("bound", "awaiting_user");
      await telegram.click(await see(offers("Approve")), "Approve", { from: chat });
      await see("Counted 10000");
    },
  },
  "written-files": {
    title: "a command that writes 30,000 files to a configured workspace",
    install(site) {
      const make = tool("make", "exec_command", { command: "seq 30000 | split --lines=1 --suffix-length=4" });
      site.workflow("writer", [make, emit("end", "Written", { depends_on: ["make"] })]);
    },
    give: ({ run, see }) => run("writer").then(() => see("Written")),
  },
  "skill-search": { title: "the first search over 5,000 skills", install: writeSkills, give: searchSkills },
  "new-skills": {
    title: "5,000 skills added while the gateway runs, and searched",
    prepare: async ({ site }) => writeSkills(site),
    give: searchSkills,
  },
  "skill-turn": {
    title: "the first turn of conversation with 5,000 skills, in which the model searches",
    install: writeSkills,
    async give({ model, telegram, chat, see }) {
      const search = { calls: [{ name: "search_skills", args: { query: "skill-4999" } }] };
      model.script(({ turns }) => (turns.at(-1)?.role === "tool" ? `Found: ${turns.at(-1)?.text}` : search));
      await telegram.say({ chat, from: chat, text: "Which skill is the last?" });
      await see(/Found: .*skill-4999/s);
    },
  },
};
