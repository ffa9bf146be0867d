// How quickly the agent replies, over recent calls.

import { get } from "../api.js";
import { STAGES } from "../call/reply-time.js";
import { fill, h } from "../dom.js";
import { count, millis, moment, plural } from "../format.js";
import { callLink, remember } from "../navigation.js";
import { histogram, trend } from "../ui/charts.js";
import { linkButton, segments, select } from "../ui/controls.js";
import { Alert, card, empty, heading, stat, table } from "../ui/layout.js";
import { PERIODS, since } from "../ui/periods.js";

/** @param {ReplyTimes} times */
function figures(times) {
  const { reply, budgetMs } = times;
  if (!times.calls) {
    const advice = "Each call in audio adds its replies here when it ends.";
    return [
      h(
        "div",
        "card",
        empty("chart", "No replies were timed in this period", advice, linkButton("Practise a call", "#/practice")),
      ),
    ];
  }
  const cells = (/** @type {number[]} */ ...ms) => ms.map((it) => h("td", "figure", millis(it)));
  const stages = [times.recognition, times.turnEnd, times.speech].map(({ p50Ms, p95Ms }, index) =>
    h("tr", {}, h("td", {}, h("i", `swatch stage-${index}`), STAGES[index]), cells(p50Ms, p95Ms)),
  );
  const slowest = times.slowest.map(({ callId, createdAt, slowestMs }) =>
    h(
      "tr",
      {},
      h("td", {}, h("a", { href: callLink(callId) }, moment(createdAt, { second: "2-digit" }))),
      cells(slowestMs),
    ),
  );
  const legend = h(
    "p",
    "legend",
    h("span", {}, h("i", "dot"), "Median"),
    h("span", {}, h("i", "whisker"), "Up to p95"),
    h("span", {}, h("i", "whisker is-over"), "p95 over budget"),
  );
  return [
    h(
      "div",
      "card stats",
      stat("Median", millis(reply.p50Ms), "Half were quicker"),
      stat(
        "p95",
        millis(reply.p95Ms),
        `${reply.p95Ms <= budgetMs ? "Within" : "Over"} the budget of ${millis(budgetMs)}`,
      ),
      stat(
        "Within budget",
        `${Math.floor((100 * times.withinBudget) / reply.replies)}%`,
        `${count(reply.replies - times.withinBudget)} slower`,
      ),
      stat("Replies", count(reply.replies), `On ${times.truncated ? "the latest " : ""}${plural(times.calls, "call")}`),
    ),
    h("div", "panels", card("Replies by time taken", histogram(times)), card("Over time, in ms", trend(times), legend)),
    h(
      "div",
      "panels",
      card("Where the time goes", table(["Stage", "Median ", "p95 "], h("tbody", {}, stages))),
      card("Slowest calls", table(["Call", "Slowest reply "], h("tbody", {}, slowest))),
    ),
  ];
}

/** @param {Visit} visit */
export async function latencyPage({ query, signal }) {
  const period = select(PERIODS, query.get("period") ?? "168", { "aria-label": "Period" });
  /** @type {(kind: string) => Promise<ReplyTimes>} */
  const read = (kind) => get("latency", { since: since(period.value), simulated: kind === "practice" }, signal);
  let kind = query.get("calls") ?? "real";
  let times = await read(kind);
  // Someone with no carrier yet has only practice calls to show.
  if (!times.calls && !query.has("calls")) times = await read((kind = "practice"));
  const [content, alert] = [h("div", "sections", figures(times)), new Alert()];

  /** @param {string} chosen */
  async function change(chosen) {
    fill(content, figures(await read(chosen)));
    kind = chosen;
    remember({ calls: kind, period: period.value });
  }
  period.addEventListener("change", () => change(kind).then(() => alert.show(), alert.show));
  const kinds = segments(
    "Calls",
    [
      ["real", "Real calls"],
      ["practice", "Practice"],
    ],
    kind,
    change,
  );
  const about = "From the callee’s last sound to the reply’s first, as the server timed it. The network adds to this.";
  return [heading("Latency", about, kinds, period), alert.element, content];
}
