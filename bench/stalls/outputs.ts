/** A step's output at its limit, in each place where it can go. */
import { emit, exec, notify } from "../../test/support/site.ts";
import { offers } from "../telegram.ts";
import { AFTER_READ, MB, markdown, OUTPUT_BYTES, prose, READ, records, times } from "./material.ts";
import { type Input, SECRET } from "./stage.ts";

const CONDITIONS = 500;
/** `parse: json` writes the value out again with spaces, which must fit in an output too. */
const PROGRAM_BYTES = 3.5 * MB;

/** None of the conditions holds, and the last step counts the steps that were skipped. */
function conditions(title: string, content: () => string, when: (i: number) => string): Input {
  return {
    title,
    install(site) {
      site.write("work/large.txt", content());
      const steps = times(CONDITIONS, (i) => emit(`c${i}`, "Found", { ...AFTER_READ, when: when(i) }));
      site.workflow("conditions", [READ, ...steps, emit("end", "End", { depends_on: steps.map(({ id }) => id) })]);
    },
    async give({ gateway, chat }) {
      const id = await gateway.start("conditions", chat);
      await gateway.reached("conditions");
      const { steps } = (await (await gateway.ask(`/runs/${id}`)).json()) as { steps: { status: string }[] };
      const skipped = steps.filter(({ status }) => status === "skipped").length;
      if (skipped !== CONDITIONS) throw new Error(`${skipped} steps were skipped, not ${CONDITIONS}.`);
    },
  };
}

const busy = (what: string, body: string): Input => ({
  title: `a template that uses up all the work that one may do, on ${what}`,
  install(site) {
    site.write("work/large.txt", records(MB).json);
    const loops = `{% for a in data.read %}{% for b in data.read %}${body}{% endfor %}{% endfor %}`;
    site.workflow("busy", [READ, emit("loops", loops, AFTER_READ)]);
  },
  give: ({ run, see }) => run("busy", "failed").then(() => see("too much work")),
});

export const OUTPUTS: Record<string, Input> = {
  conditions: conditions(
    "500 conditions on a 3.9 MB output",
    () => prose(3.9 * MB),
    (i) => `'error ${i}' in outputs.read | lower`,
  ),
  "json-conditions": conditions(
    "500 conditions on 3.9 MB of JSON",
    () => records(3.9 * MB).json,
    (i) => `data.read[${i}].id < 0`,
  ),
  output: {
    title: "a 4 MB output through redaction, templates and JSON, posted as the result",
    install(site) {
      site.write("work/large.txt", `{"key":"${SECRET}","rows":${records(OUTPUT_BYTES).json}}`);
      site.workflow("output", [
        READ,
        emit("swap", "{{ outputs.read | replace('web', 'api') }}", AFTER_READ),
        emit("result", "{{ data.swap.key }} {{ data.swap.rows | length }}\n{{ outputs.swap }}", {
          depends_on: ["swap"],
        }),
      ]);
    },
    async give({ run, see }) {
      await run("output");
      const posted = (await see(({ file }) => file !== undefined)).file?.bytes.toString() ?? "";
      if (!posted.startsWith(`[secret] ${records(OUTPUT_BYTES).count}\n`) || posted.length < 3.9 * MB)
        throw new Error(`The result has ${posted.length} characters, and starts with ${posted.slice(0, 60)}`);
    },
  },
  template: {
    title: "templates that loop over 4 MB of JSON, and write 3 MB of it out again",
    install(site) {
      site.write("work/large.txt", records(OUTPUT_BYTES).json);
      site.workflow("template", [
        READ,
        emit("list", "{% for row in data.read %}{{ row.id }}: {{ row.name | upper }}\n{% endfor %}", AFTER_READ),
        emit("json", "{{ data.read[:40000] | tojson }}", AFTER_READ),
        emit("end", "Wrote {{ data.json | length }}", { depends_on: ["list", "json"] }),
      ]);
    },
    give: ({ run, see }) => run("template").then(() => see("Wrote 40000")),
  },
  "busy-template": busy("comparisons", "{% if a.id < 0 %}!{% endif %}"),
  "busy-filters": busy("writing JSON", "{% set text = a | tojson %}"),
  "busy-expressions": {
    title: "a template with no loop that uses up all the work that one may do, on reading JSON",
    install(site) {
      site.write("work/large.txt", records(OUTPUT_BYTES).json);
      site.workflow("busy", [READ, emit("again", "{% set rows = outputs.read | fromjson %}".repeat(10), AFTER_READ)]);
    },
    give: ({ run, see }) => run("busy", "failed").then(() => see("too much work")),
  },
  "busy-condition": {
    title: "a condition that does most of the work that one may do",
    install(site) {
      site.write("work/large.txt", records(OUTPUT_BYTES).json);
      const when = times(4, () => "(outputs.read | fromjson)").join(" and ");
      site.workflow("busy", [READ, emit("say", "It holds", { ...AFTER_READ, when })]);
    },
    give: ({ run, see }) => run("busy").then(() => see("It holds")),
  },
  "exact-json": {
    title: "4 MB of JSON with a number that JavaScript would round",
    install(site) {
      site.write("work/large.txt", `{"id":12345678901234567890,"rows":${records(OUTPUT_BYTES).json}}`);
      site.workflow("exact", [READ, emit("id", "Read {{ data.read.id }}", AFTER_READ)]);
    },
    give: ({ run, see }) => run("exact").then(() => see("Read 12345678901234567890")),
  },
  program: {
    title: "a program that prints JSON that is parsed into an output of nearly 4 MB",
    install(site) {
      site.write("work/large.txt", records(PROGRAM_BYTES).json);
      const entrypoint = { command: "cat", stdin: "{{ with.text }}", parse: "json" };
      site.skill("copy", { metadata: { risk: "low" }, entrypoint });
      site.workflow("program", [
        READ,
        exec("copy", "copy", { ...AFTER_READ, with: { text: "{{ outputs.read }}" } }),
        emit("end", "Copied {{ data.copy | length }}", { depends_on: ["copy"] }),
      ]);
    },
    give: ({ run, see }) => run("program").then(() => see(`Copied ${records(PROGRAM_BYTES).count}`)),
  },
  markdown: {
    title: "4 MB of Markdown as the result",
    install(site) {
      site.write("work/large.txt", markdown(OUTPUT_BYTES));
      site.workflow("markdown", [READ]);
    },
    give: ({ run, see }) => run("markdown").then(() => see(({ file }) => (file?.bytes.length ?? 0) > 3.9 * MB)),
  },
  notice: {
    title: "4 MB of Markdown as a notice, until its first messages are posted",
    install(site) {
      site.write("work/large.txt", markdown(OUTPUT_BYTES));
      site.workflow("notice", [
        READ,
        notify("tell", "{{ outputs.read }}", AFTER_READ),
        emit("end", "Told", { depends_on: ["tell"] }),
      ]);
    },
    give: ({ run, see }) => run("notice").then(() => see(({ text, file }) => !!file || text.includes("Part 50\n"))),
  },
  approval: {
    title: "an approval of 4 MB of text",
    install(site) {
      site.write("work/large.txt", prose(OUTPUT_BYTES));
      site.workflow("approval", [
        READ,
        emit("gated", "{{ outputs.read }}", { ...AFTER_READ, approval: true }),
        emit("end", "Passed {{ outputs.gated | length }}", { depends_on: ["gated"] }),
      ]);
    },
    async give({ run, see, telegram, chat }) {
      await run("approval", "awaiting_user");
      await telegram.click(await see(offers("Approve")), "Approve", { from: chat });
      await see(`Passed ${OUTPUT_BYTES}`);
    },
  },
};
