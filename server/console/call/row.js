// A call as one row of a list.

import { h } from "../dom.js";
import { clock, label, moment, value } from "../format.js";
import { callLink } from "../navigation.js";
import { icon } from "../ui/icons.js";
import { badge } from "../ui/layout.js";
import * as words from "../words.js";

export const CALL_COLUMNS = ["Call", "Outcome", "Details", "When ", "Length "];

/** @param {Call} call */
export function callTitle({ contract }) {
  return [words.goal(contract.goal), contract.target?.name].filter(Boolean).join(" · ");
}

/** @param {[string, Json][]} values A number or a yes needs its name to make sense. */
const listed = (values) =>
  values.map(([name, it]) => (typeof it === "string" ? it : `${label(name)}: ${value(it)}`)).join(" · ");

/** @param {Call} call */
function details({ result, endReason, contract }) {
  if (!result) return listed(Object.entries(contract.input ?? {}));
  if (result.status === "failed" || (!result.complete && !result.evidence.length)) return words.ending(endReason ?? "");
  if (result.missing.length) return `Open: ${result.missing.map(label).join(", ").toLowerCase()}`;
  const settled = Object.entries(result.fields).filter(([name]) => contract.require?.[name]);
  const said = settled.filter(([name]) => name !== "confirmed");
  return listed(said.length ? said : settled);
}

/** @param {Call} call */
export function callRow(call) {
  const { startedAt, endedAt } = call;
  const length =
    startedAt &&
    endedAt &&
    (call.options.audio === false ? "In text" : clock(Date.parse(endedAt) - Date.parse(startedAt)));
  const direction = [icon(call.direction), h("span", "unseen", call.direction === "inbound" ? "From " : "To ")];
  return h(
    "tr",
    "call",
    h(
      "td",
      "what",
      h("a", { href: callLink(call.id) }, callTitle(call)),
      h("span", "who", direction, words.otherParty(call)),
    ),
    h("td", "outcome", badge(words.standing(call))),
    h("td", "details", h("span", {}, details(call))),
    h("td", "figure when", moment((!startedAt && call.notBefore) || call.createdAt)),
    h("td", "figure length", length),
  );
}
