// The people whom agents may ask and text.

import { get, toSearch } from "../api.js";
import { h } from "../dom.js";
import { linkButton } from "../ui/controls.js";
import { badge, card, empty, heading, table } from "../ui/layout.js";

const EXAMPLE = `[contacts.sam]
phone = "+12025550143"`;

/** @param {Contact} contact */
function row({ name, phone, hasPin, callsPerHour, textsPerHour }) {
  return h(
    "tr",
    {},
    h("td", {}, h("b", {}, name), " ", hasPin && badge(["PIN", "plain"]), h("span", "who", phone)),
    h("td", "details", `${callsPerHour} calls and ${textsPerHour} texts an hour`),
    h(
      "td",
      "figure",
      h(
        "div",
        "actions",
        linkButton("History", `#/calls?${toSearch({ q: phone })}`, { kind: "quiet" }),
        linkButton("Call", `#/new?${toSearch({ to: phone })}`),
      ),
    ),
  );
}

/** @param {Visit} visit */
export async function contactsPage({ signal }) {
  /** @type {Page<Contact>} */
  const { items } = await get("contacts", {}, signal);
  const list = items.length
    ? table(["Contact", "Limits", ""], h("tbody", {}, items.map(row)))
    : empty("person", "No contacts yet", "An agent can ring only the people who are named here.");
  const how = h(
    "p",
    {},
    "Contacts are in the server’s settings, so that no agent can choose whom it reaches. Set ",
    h("code", {}, "EARWITNESS_OWNER_PHONE"),
    " or add this to the config file, and start the server again.",
  );
  return [
    heading("Contacts", "The people whom your agents may ask and text."),
    h("div", "card", list),
    card("Add a contact", h("div", "stack", how, h("pre", {}, EXAMPLE))),
  ];
}
