/** The pictures of a step: which attachments it is shown, and their bytes for one request. */

import { resolve } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { stringsIn } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { leaveOut, pictureOf, shownIn } from "../../services/models/pictures.ts";
import { readBytes } from "../../services/tools/disk.ts";
import { readablePath } from "../../services/tools/workspace.ts";
import type { HistoryItem, Picture } from "../../store/history-item.ts";
import { toolsOf } from "../../workflow/step.ts";
import { checkTemplate } from "../../workflow/template/index.ts";
import type { StepContext } from "./context.ts";

/** The first message of a step or of a turn of conversation, with the attached pictures that go with it. */
export async function openingTurn(text: string, context: StepContext): Promise<HistoryItem> {
  const pictures: Picture[] = [];
  for (const path of attachmentsFor(context)) {
    // An earlier step may have moved the file.
    const bytes = await readablePath(context.tools(), path)
      .then((real) => readBytes(real, path))
      .catch(() => undefined);
    const picture = bytes && (await pictureOf(bytes, path));
    if (picture) pictures.push(picture);
  }
  return pictures.length > 0 ? { role: "user", text, pictures } : { role: "user", text };
}

function attachmentsFor({ run, step, args }: StepContext): readonly string[] {
  const { files } = run.inputs;
  const wanted = "pictures" in step ? step.pictures : undefined;
  if (files.length === 0 || wanted === false) return [];
  const reads = stringsIn(step.args).flatMap((source) => checkTemplate(source).reads);
  if (wanted || reads.some(([root, key = "user_message"]) => root === "inputs" && key === "user_message")) return files;
  const named = files.filter((path) => stringsIn(args).some((text) => names(text, path)));
  // A picture can hold orders, so an agent with tools that is not given the request is not given its pictures either.
  return named.length > 0 || toolsOf(step).length > 0 ? named : files;
}

function names(text: string, path: string): boolean {
  const literal = path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![\\w.-])${literal}(?![\\w-])`).test(text);
}

/**
 * Reads the pictures that go with a request, and gives them in base64 by their hash. Those that the model has yet to see
 * come first, and then the newest. What is gone or past the limits is left out.
 */
export async function loadPictures(turns: readonly HistoryItem[], workspace: string): Promise<Map<string, string>> {
  const answered = turns.findLastIndex(({ role }) => role === "assistant") + 1;
  const fresh = shownIn(turns.slice(answered));
  const loaded = new Map<string, string>();
  let [count, size] = [0, 0];
  for (const picture of [...fresh, ...shownIn(turns.slice(0, answered)).reverse()]) {
    const { path, hash } = picture;
    const isFresh = fresh.includes(picture);
    // The path was checked when the picture was taken up, and the hash shows that it still leads to the same bytes.
    const bytes = await readBytes(resolve(workspace, path), path).catch(() => undefined);
    if (!bytes || sha256(bytes) !== hash) leaveOut([picture], isFresh ? "gone" : "old");
    else if (!isFresh && loaded.has(hash)) leaveOut([picture], "old");
    else if (count === LIMITS.picturesAtOnce || size + bytes.length > LIMITS.picturesBytes)
      leaveOut([picture], isFresh ? "many" : "old");
    else {
      [count, size] = [count + 1, size + bytes.length];
      loaded.set(hash, bytes.toString("base64"));
    }
  }
  return loaded;
}
