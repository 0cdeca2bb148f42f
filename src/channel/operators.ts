import { type Person, type Place, platformOf } from "./inbound.ts";

/** The person at the terminal, who can edit the configuration anyway, and so is always an admin. */
export const OPERATOR: Person = { id: "terminal:local", name: "Terminal" };
export const TERMINAL: Place = { chat: "terminal:local" };

/** Whoever has the server's token. The console's own chat has the same id. */
export const WEB_OPERATOR: Person = { id: "web:operator", name: "Operator" };
export const OPERATORS = [OPERATOR, WEB_OPERATOR];
const BUILT_IN = OPERATORS.map(({ id }) => platformOf(id));

export const isOperator = (id: string) => OPERATORS.some((person) => person.id === id);
/** Whether a chat or a person is on a platform that needs no configuration. */
export const isBuiltIn = (id: string) => BUILT_IN.includes(platformOf(id));

/** A scoped token or a webhook, as the requester of a run. Only the configuration makes one. */
export const outsider = (kind: "token" | "webhook", name: string): Person => ({
  id: `${kind}:${name}`,
  name: `${kind} ${name}`,
});

export const isOutsider = (id: string) => ["token", "webhook"].includes(platformOf(id));
