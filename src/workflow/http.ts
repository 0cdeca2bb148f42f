/** What the language knows of `http_request`: which arguments are fixed, and how the others are rendered. */

import type { z } from "zod";
import type { JsonObject } from "../base/json.ts";
import { isTemplate } from "./template/analyse.ts";
import { renderJson, renderPath, renderTyped } from "./template/render.ts";
import type { Scope } from "./template/values/value.ts";

export const HTTP_TOOL = "http_request";
export const HTTP_METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] as const;

export const methodOf = (args: JsonObject) =>
  String(args.method ?? "GET")
    .trim()
    .toUpperCase();

export const onlyFetches = (args: JsonObject) => ["GET", "HEAD"].includes(methodOf(args));

/** Risk and access are settled before a run starts, so what decides them cannot be left to the run. */
export function checkRequest(args: JsonObject, context: z.RefinementCtx): void {
  const refuse = (key: string, message: string) =>
    context.addIssue({ code: "custom", path: ["tool_args", key], message });
  const { connection, path } = args;
  if (typeof connection !== "string")
    refuse("connection", "is missing. Name one of the configuration's `connections`.");
  else if (isTemplate(connection))
    refuse("connection", "cannot be a template. Write a step for each connection, with `when`.");
  if (isTemplate(methodOf(args))) refuse("method", "cannot be a template. Write a step for each method, with `when`.");
  else if (!HTTP_METHODS.some((method) => method === methodOf(args)))
    refuse("method", `must be one of ${HTTP_METHODS.join(", ")}.`);
  if ("json" in args && "body" in args) refuse("body", "cannot go with `json`. Remove one.");
  for (const key of ["json", "body"])
    if (key in args && onlyFetches(args)) refuse(key, `cannot be sent with ${methodOf(args)}. Set \`method\`.`);
  if (typeof path === "string" && /^([a-z]+:)?\/\//i.test(path))
    refuse("path", "goes on from the connection's `url`. Leave the host out.");
}

/** Each value in `path` is one segment, whatever it holds. `json` becomes JSON text, with its values' own types. */
export function renderRequest({ path, json, ...others }: JsonObject, scope: Scope): JsonObject {
  return {
    ...(renderJson(others, scope) as JsonObject),
    ...(path !== undefined && { path: renderPath(String(path), scope) }),
    ...(json !== undefined && { json: renderTyped(json, scope) }),
  };
}
