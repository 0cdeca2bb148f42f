import { localize } from "../../base/language.ts";
import { withoutQuoted } from "../../base/quoted.ts";
import { instanceOf, stepAt } from "../../machine/instances.ts";
import { wholeStep } from "../../machine/unloaded.ts";
import type { AccessSource } from "../../services/access/source.ts";
import { capabilitiesOf } from "../../services/platforms.ts";
import { rendering } from "../../services/threads/templates.ts";
import { withChoices } from "../../workflow/form/choices.ts";
import { extractAnswers } from "../../workflow/form/extract.ts";
import { type Field, type Given, givenOf, readValue } from "../../workflow/form/field.ts";
import { paginate, type Sheet } from "../../workflow/form/sheet.ts";
import { graphOf } from "../../workflow/graph.ts";
import { holds, render, UndefinedError } from "../../workflow/template/index.ts";
import type { ContextOf, Executor } from "./context.ts";
import { chosenQuorum } from "./gate.ts";

export const userInput: Executor<"user_input", { access: AccessSource }> = (context, { access }) => ({
  action: "user_input",
  async run() {
    const { step, run, scope } = context;
    if (await rendering(() => skips(context))) return { type: "skip" };
    const { language, place } = run.origin;
    const today = await access.current();
    const { fields, quorum, intro } = await rendering(() => ({
      fields: step.form.fields.map((field) => ({
        ...withChoices(field, scope),
        prompt: render(localize(field.prompt, language), scope).trim() || field.name,
      })),
      quorum: chosenQuorum({ by: step.form.by, count: 1, excludeRequester: false }, context, today),
      intro: render(localize(step.form.intro, language), scope).trim(),
    }));
    const sheet: Sheet = {
      intro,
      fields,
      pages: paginate(fields, capabilitiesOf(place.chat).modal),
      suggestions: await suggestionsFor(fields, context),
      answers: {},
      errors: [],
      page: 0,
      turn: 0,
      offset: 0,
    };
    return { type: "ask", question: { kind: "form", sheet, by: quorum.chosenBy && quorum.by } };
  },
});

function skips({ step, scope }: ContextOf<"user_input">): boolean {
  try {
    return step.form.skipIf !== undefined && holds(step.form.skipIf, scope);
  } catch (error) {
    if (error instanceof UndefinedError) return false;
    throw error;
  }
}

/** What the request and earlier steps seem to say. A suggestion is only ever offered: a person has to pick it. */
async function suggestionsFor(fields: Field[], context: ContextOf<"user_input">): Promise<Sheet["suggestions"]> {
  const { step, run, plan, system } = context;
  const found = new Map<string, Given>(
    Object.entries(step.form.suggestions ?? {}).map(([name, text]) => [name, localize(text, run.origin.language)]),
  );
  if (step.form.extract) {
    const request = withoutQuoted(run.inputs.user_message);
    const { positions } = graphOf(plan.steps);
    const earlier = step.dependsOn
      .map((id) => instanceOf(plan, run, context.position, positions.get(id) ?? 0))
      .map((other) => (stepAt(run, other).secret ? "" : (wholeStep(run, other).output ?? "")));
    if (request && system.hasModel)
      for (const [name, text] of (await extractAnswers(fields, request, context.ask)).entries) found.set(name, text);
    for (const [, name = "", text = ""] of [request, ...earlier]
      .join("\n")
      .matchAll(/^(?:- )?(\w+) *[:：] *(\S.*)$/gm)) {
      if (!/^(unknown|none|n\/a|null|missing|<.*>)$/i.test(text.trim())) found.set(name.toLowerCase(), text.trim());
    }
  }
  const usable = fields.flatMap((field) => {
    const reading = readValue(field, found.get(field.name) ?? "");
    return "value" in reading && reading.value !== undefined ? [[field.name, givenOf(reading.value)] as const] : [];
  });
  return Object.fromEntries(usable);
}
