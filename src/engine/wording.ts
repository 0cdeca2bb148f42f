/** The texts that the engine writes into a run. Causes are in English, like the errors of programs and providers. */

import { formatDuration } from "../base/duration.ts";
import { LIMITS } from "../base/limits.ts";
import { clip } from "../base/text.ts";
import type { Wording } from "../machine/events.ts";

export const WORDING: Wording = {
  noOutput: (language, idle) =>
    ({
      en: idle ? "Every step was skipped." : "The run finished without any output.",
      zh: idle ? "所有步骤都已跳过。" : "运行已结束，没有任何输出。",
    })[language],
  undecided: (cause) => `Its condition could not be decided: ${cause}`,
  interrupted: "Baton stopped while this step was under way.",
  restored: "Baton was restored from a copy or rolled back, and this step may have run in the time that was lost.",
  crashLoop: (crashes) =>
    `Baton went down ${crashes} times in a row while working on this, so the run was stopped. Look in the log for the cause.`,
  ranOut: (withinMs, last) =>
    `Its condition was not met within ${formatDuration(withinMs)}. ${last ?? "No attempt had ended by then."}`,
  notYet: (output) => `The last answer was: ${clip(output, 1000) || "(nothing)"}`,
  tooManyInstances: (count) =>
    `Its items would bring the run to ${count} step instances, and the limit is ${LIMITS.stepInstances}. None of them was started.`,
  manyResults: (count) => `The results of its ${count} items are too large to show together.`,
  abandoned: (path) => `The undo of ${path} was abandoned.`,
  earlierEffect: (effect, run) =>
    ({
      calls: `Its tool calls in run ${run} had side effects, which it may repeat.`,
      breach: `It had its side effects in run ${run}, whose result broke the output contract.`,
      abandoned: `Its undo was tried in run ${run} and then abandoned, so it may or may not still be in effect.`,
      edited: `It had its side effects in run ${run}, and the workflow has been edited since.`,
      renamed: `It is new, and a step that had side effects in run ${run} is no longer in the workflow. It may repeat them.`,
      interrupted: `It was interrupted in run ${run}.`,
      paid: `It failed in run ${run}, perhaps after its paid submission went out.`,
    })[effect],
};

/** The words that are added to a result. */
export const RESULT_WORDS = {
  en: {
    details: "Details",
    met: "Output contract: met",
    assumed: "Assumed: ",
    unverified: "Not verified: ",
    sentTo: (name: string) => `Sent to ${name} privately.`,
  },
  zh: {
    details: "详情",
    met: "输出约定：已满足",
    assumed: "假设：",
    unverified: "未经核实：",
    sentTo: (name: string) => `已私下发送给 ${name}。`,
  },
};
