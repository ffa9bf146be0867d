// One reply's time as a bar, stage by stage, against the budget.

import { h } from "../dom.js";
import { millis } from "../format.js";

export const BUDGET_MS = 650;
export const STAGES = ["Recognition", "End of turn", "Speech"];

/** @param {Trace} trace */
export function replyTime(trace) {
  const ends = [trace.speechEndMs, trace.transcriptMs, trace.turnConfirmMs, trace.playbackStartMs];
  const stages = STAGES.map((_, index) => Math.max(0, ends[index + 1] - ends[index]));
  const parts = STAGES.map((name, index) => `${name.toLowerCase()} ${millis(stages[index])}`).join(", ");
  const isOver = trace.ttfaMs > BUDGET_MS;
  const title = `Replied in ${millis(trace.ttfaMs)}, ${isOver ? "over" : "within"} the budget of ${millis(BUDGET_MS)}: ${parts}`;
  const bar = h(
    "span",
    { class: "bar", "--budget": BUDGET_MS },
    stages.map((ms, index) => h("i", { class: `stage-${index}`, "--ms": ms })),
  );
  return h(
    "span",
    { class: `reply-time ${isOver ? "is-over" : ""}`, role: "img", title, "aria-label": title },
    h("b", {}, millis(trace.ttfaMs)),
    bar,
  );
}

export function replyLegend() {
  const stages = STAGES.map((name, index) => h("span", {}, h("i", `stage-${index}`), name));
  return h("p", "legend", stages, h("span", {}, h("i", "budget"), `${millis(BUDGET_MS)} budget`));
}
