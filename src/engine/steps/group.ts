import type { Json } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { rendering } from "../../services/threads/templates.ts";
import { type Executor, PermanentError } from "./context.ts";
import { foreseenMembers, hasMoreThan, itemsOf } from "./foresee.ts";

/** A group's own attempt only settles its items. The state machine then starts its members. */
export const group: Executor<"group"> = async (context) => {
  const { step, scope, run, state } = context;
  const items = await rendering(() => itemsOf(step, scope));
  const room = LIMITS.stepInstances - run.steps.length;
  if (state.items === undefined && (await hasMoreThan(room, context, items)))
    throw new PermanentError(
      `Its ${items.length} items would take the run past the limit of ${LIMITS.stepInstances} step instances. None of them was started.`,
    );
  return {
    action: "group",
    input: step.each ? { [step.each.name]: items.map((item) => JSON.parse(item) as Json) } : {},
    members: () => foreseenMembers(context, items),
    run: async () => ({ type: "opened", items }),
  };
};
