// The numbers that are never called, texted or transferred to.

import { post, remove } from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { callLink } from "../navigation.js";
import { ask, button, field, form, submit } from "../ui/controls.js";
import { card, empty, heading } from "../ui/layout.js";
import { List } from "../ui/list.js";

/** @param {Visit} visit */
export async function doNotCallPage({ signal }) {
  /** @param {Blocked} entry */
  function row({ number, source, reason, callId, createdAt }) {
    const unblock = async () => {
      const warning =
        source === "api"
          ? "It can then be called again."
          : "They asked not to be called. Remove it only if they have agreed since.";
      if (!(await ask(`Remove ${number}?`, warning, "Remove"))) return;
      await remove(`do-not-call/${encodeURIComponent(number)}`);
      await list.load();
    };
    const why = callId
      ? h("a", { href: callLink(callId) }, "They asked on a call")
      : h("bdi", {}, reason ?? (source === "api" ? "" : "They asked"));
    const added = h("span", "who", `Added ${moment(createdAt)}`);
    return h(
      "tr",
      {},
      h("td", {}, h("b", {}, number), added),
      h("td", "details", why),
      h("td", "figure", button("Remove", unblock, { kind: "quiet" })),
    );
  }
  const nothing = () =>
    empty("ban", "The list is empty", "A callee who asks not to be called again is added by itself.");
  const list = new List({ path: "do-not-call", columns: ["Number", "Why", ""], row, empty: nothing }, signal);

  const number = h("input", { type: "tel", required: true, placeholder: "+1 202 555 0199" });
  const reason = h("input", { maxlength: 500, placeholder: "Optional" });
  async function block() {
    await post("do-not-call", { number: number.value, reason: reason.value || undefined });
    number.value = reason.value = "";
    await list.load();
  }
  await list.load();
  return [
    heading("Do not call", "These numbers are never called, texted or transferred to."),
    card(
      "Add a number",
      form(block, [h("div", "grid", field("Number", number), field("Reason", reason))], submit("Add")),
    ),
    h("div", "card", list.element),
  ];
}
