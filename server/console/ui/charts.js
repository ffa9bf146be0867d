// The latency page's plots. They are plain boxes, so they fit any width and keep their text sharp.

import { h } from "../dom.js";
import { count, millis, moment, plural } from "../format.js";

/**
 * A round number that is at least `most`, and whose half is whole.
 * @param {number} most
 */
function roundUp(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return ([1, 2, 4, 6, 8, 10].find((step) => step * power >= Math.max(most, 2)) ?? 10) * power;
}

/**
 * @param {string} summary What a screen reader is told in place of the picture.
 * @param {number} top
 * @param {Child[]} marks
 * @param {[number, string][]} labels Each has its place along the bottom, from 0 to 1.
 */
function chart(summary, top, marks, labels) {
  const yAxis = h(
    "div",
    "y-axis",
    [top, top / 2, 0].map((value) => h("span", {}, count(value))),
  );
  const xAxis = h(
    "div",
    "x-axis",
    labels.map(([share, text]) => h("span", { "--share": share }, text)),
  );
  const about = { class: "chart", role: "img", "aria-label": summary, "--top": top };
  return h("div", about, yAxis, h("div", "marks", marks), xAxis);
}

/** @param {ReplyTimes} times */
export function histogram({ histogram: bins, binMs, budgetMs, withinBudget, reply }) {
  const last = bins.length - 1;
  const bars = bins.map((replies, index) => {
    const range =
      index === last ? `Over ${millis(index * binMs)}` : `${count(index * binMs)} to ${millis((index + 1) * binMs)}`;
    const kind = `column ${index * binMs >= budgetMs ? "is-over" : ""}`;
    return h(
      "div",
      { class: kind, title: `${range}: ${plural(replies, "reply", "replies")}` },
      replies > 0 && h("i", { class: "fill", "--high": replies }),
    );
  });
  const budget = h(
    "div",
    { class: "limit upright", "--share": budgetMs / binMs / bins.length },
    h("span", {}, millis(budgetMs)),
  );
  const summary = `${withinBudget} of ${reply.replies} replies began within ${millis(budgetMs)}`;
  /** @type {[number, string][]} */
  const labels = [0, last / 3, (2 * last) / 3].map((bin) => [bin / bins.length, count(bin * binMs)]);
  return chart(summary, roundUp(Math.max(...bins)), [...bars, budget], [...labels, [1, `${count(last * binMs)}+ ms`]]);
}

/** @param {ReplyTimes} times */
export function trend({ series, periodMs, budgetMs }) {
  const byStart = new Map(series.map(({ start, reply }) => [Date.parse(start), reply]));
  const [first, last] = [Math.min(...byStart.keys()), Math.max(...byStart.keys())];
  const starts = Array.from({ length: (last - first) / periodMs + 1 }, (_, index) => first + index * periodMs);
  const describe = (/** @type {number} */ start, /** @type {Spread} */ reply) =>
    `${moment(start)}: median ${millis(reply.p50Ms)}, p95 ${millis(reply.p95Ms)}, of ${plural(reply.replies, "reply", "replies")}`;
  const columns = starts.map((start) => {
    const reply = byStart.get(start);
    const range =
      reply &&
      h("i", {
        class: `range ${reply.p95Ms > budgetMs ? "is-over" : ""}`,
        "--low": reply.p50Ms,
        "--high": reply.p95Ms,
      });
    return h("div", { class: "column", title: reply && describe(start, reply) }, range);
  });
  const top = roundUp(Math.max(budgetMs * 1.1, ...series.map(({ reply }) => reply.p95Ms)));
  const budget = h("div", { class: "limit level-line", "--high": budgetMs }, h("span", {}, millis(budgetMs)));
  const summary = [...byStart]
    .slice(-6)
    .map(([start, reply]) => describe(start, reply))
    .join(". ");
  return chart(
    summary,
    top,
    [...columns, budget],
    [
      [0, moment(first)],
      [1, moment(last + periodMs)],
    ],
  );
}
