/** A run's open waits, as cards. They are answered as in any chat: by a click or a submission in the console's own. */

import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { download } from "../../../channel/http.ts";
import { plainText } from "../../../channel/plain.ts";
import { parseToken } from "../../../chat/cards/actions.ts";
import { questionCard } from "../../../chat/cards/form.ts";
import { refusalText } from "../../../chat/cards/status.ts";
import { RunView } from "../../../chat/cards/view.ts";
import { cardOf, filesOf } from "../../../chat/cards/waits.ts";
import { words } from "../../../chat/cards/words.ts";
import { refusalFor } from "../../../machine/authority.ts";
import { pathAt } from "../../../machine/instances.ts";
import { type Actor, isOpen, type Wait, waitCode } from "../../../machine/wait.ts";
import type { App } from "../../app.ts";
import { operatorIn } from "./operator.ts";

export function waitJson(view: RunView, wait: Wait, operator: Actor) {
  const { run, access } = view;
  // The page has modals, whatever the chat has in which the form was asked.
  const { body, buttons = [] } = wait.kind === "form" ? questionCard(view, wait, true) : cardOf(view, wait);
  const refusal = refusalFor(run, wait, operator);
  const files = filesOf(view, wait).map(({ name, mime }, i) => ({
    name,
    mime,
    url: `/api/runs/${run.id}/waits/${wait.number}/files/${i}`,
  }));
  return {
    code: waitCode(run.id, wait.number),
    kind: wait.kind,
    step: pathAt(run, wait.step),
    chat: access.current(wait.place.chat),
    may_answer: refusal === undefined,
    refusal: refusal ? plainText(refusalText(new RunView(view, access, words.en), refusal)) : null,
    body,
    // A form's Cancel would end the run at one click. The page has its own, which asks first.
    buttons: refusal ? [] : buttons.filter(({ token }) => parseToken(token)?.verb !== "quit"),
    files,
  };
}

export function waitRoutes(app: App): Hono {
  async function load(c: Context) {
    const id = c.req.param("id") ?? "";
    const loaded = await app.store.runs.load(id);
    if (!loaded) throw new HTTPException(404, { message: `There is no run "${id.slice(0, 40)}".` });
    const { access, actor } = await operatorIn(app);
    return { view: new RunView(loaded, access), open: loaded.run.waits.filter(isOpen), actor };
  }

  return new Hono()
    .get("/", async (c) => {
      const { view, open, actor } = await load(c);
      return c.json({ waits: open.map((wait) => waitJson(view, wait, actor)) });
    })
    .get("/:wait/files/:number", async (c) => {
      const { view, open } = await load(c);
      const wait = open.find(({ number }) => number === Number(c.req.param("wait")));
      return download(wait && filesOf(view, wait)[Number(c.req.param("number"))]);
    });
}
