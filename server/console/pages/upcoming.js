// Drafts that wait for approval, and calls that wait for their time.

import { CALL_COLUMNS, callRow } from "../call/row.js";
import { linkButton } from "../ui/controls.js";
import { card, empty, heading } from "../ui/layout.js";
import { List } from "../ui/list.js";

/** @param {Visit} visit */
export async function upcomingPage({ signal }) {
  const columns = CALL_COLUMNS.with(1, "State").with(4, "");
  const list = (/** @type {() => Child} */ empty) => new List({ path: "calls", columns, row: callRow, empty }, signal);
  const drafts = list(() =>
    empty(
      "page",
      "Nothing waits for you",
      "A call that an agent drafts through MCP shows here, and is dialled only once you approve it.",
    ),
  );
  const queued = list(() =>
    empty(
      "clock",
      "Nothing is scheduled",
      "Give a new call a time, and it waits here.",
      linkButton("Schedule a call", "#/new"),
    ),
  );
  await Promise.all([drafts.load({ status: "draft" }), queued.load({ status: "queued" })]);
  return [
    heading("Upcoming", "Open a call to review, approve or cancel it."),
    card("Drafts to approve", drafts.element),
    card("Scheduled and queued", queued.element),
  ];
}
