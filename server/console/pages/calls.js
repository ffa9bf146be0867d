// Every call, newest first, with search and filters.

import { CALL_COLUMNS, callRow } from "../call/row.js";
import { h } from "../dom.js";
import { callLink, go, remember } from "../navigation.js";
import { linkButton, select } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { empty, heading } from "../ui/layout.js";
import { List } from "../ui/list.js";
import { PERIODS, since } from "../ui/periods.js";

/** Each choice, with the filter that it sends. @type {[string, string, import("../api.js").Query][]} */
const OUTCOMES = [
  ["", "Any outcome", {}],
  ["live", "Live", { status: "live" }],
  ["done", "Done", { outcome: "completed" }],
  ["not-done", "Not done", { outcome: "incomplete" }],
  ["outside", "Outside the limits", { outcome: "constraint_violation" }],
  ["failed", "Failed or cancelled", { outcome: "failed" }],
  ["voicemail", "Voicemail", { endReason: "voicemail" }],
  ["no-answer", "No answer", { endReason: "no_answer" }],
];
const TYPING_MS = 200;

/** @param {Visit} visit */
export async function callsPage({ query, signal }) {
  const search = h("input", {
    type: "search",
    maxlength: 200,
    value: query.get("q") ?? "",
    "aria-label": "Search",
    placeholder: "Search numbers, names or speech",
  });
  const outcome = select(
    OUTCOMES.map(([value, text]) => [value, text]),
    query.get("outcome"),
    { "aria-label": "Outcome" },
  );
  const direction = select(
    [
      ["", "In and out"],
      ["outbound", "Outgoing"],
      ["inbound", "Incoming"],
    ],
    query.get("direction"),
    { "aria-label": "Direction" },
  );
  const period = select([["", "Any time"], ...PERIODS], query.get("period"), { "aria-label": "Period" });
  const chosen = () => ({
    q: search.value.trim(),
    outcome: outcome.value,
    direction: direction.value,
    period: period.value,
  });

  const nothing = () =>
    Object.values(chosen()).some(Boolean)
      ? empty(
          "search",
          "No call matches",
          "Try fewer words, or another filter. What was said can be found once a call has ended.",
        )
      : empty(
          "phone",
          "No calls yet",
          "Hear the agent with a simulated callee, or answer its call yourself. Neither needs a carrier.",
          linkButton("Practise a call", "#/practice", { kind: "primary" }),
        );
  const list = new List({ path: "calls", columns: CALL_COLUMNS, row: callRow, empty: nothing }, signal);
  const load = () => {
    const filter = OUTCOMES.find(([value]) => value === outcome.value)?.[2];
    return list.load({ q: chosen().q, direction: direction.value, since: since(period.value), ...filter });
  };

  let timer = 0;
  signal.addEventListener("abort", () => clearTimeout(timer));
  function change() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (/^call_[0-9a-f]{32}$/.test(chosen().q)) return go(callLink(chosen().q));
      remember(chosen());
      load();
    }, TYPING_MS);
  }
  const filters = h(
    "div",
    { class: "filters", role: "search", oninput: change },
    h("div", "search", icon("search"), search),
    outcome,
    direction,
    period,
  );
  const loading = load();
  // A search may have a long way to go, and shows its own progress.
  if (!chosen().q) await loading;
  return [
    heading("Calls", "Each verdict rests on the other party’s words alone."),
    filters,
    h("div", "card", list.element),
  ];
}
