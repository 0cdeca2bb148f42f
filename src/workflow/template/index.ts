/** Jinja templates and conditions, evaluated over plain data with no way into JavaScript. See `docs/reference/templates.md`. */
export { type Analysis, checkCondition, checkTemplate, isTemplate } from "./analyse.ts";
export { checkShellCommand } from "./commands/shell.ts";
export { splitCommand } from "./commands/split.ts";
export { TemplateError, UndefinedError, Withheld } from "./errors.ts";
export { holds, render, renderJson, renderTyped } from "./render.ts";
export { parseJson, pythonJson } from "./values/json.ts";
export { LazyMapping, type Scope, type Value } from "./values/value.ts";
