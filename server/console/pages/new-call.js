// A new call. It is saved as a draft, so what is reviewed is exactly what would be dialled.

import { callPath, get, post, remove } from "../api.js";
import { ContractEditor, earlierCalls } from "../contract/editor.js";
import { TEMPLATES } from "../contract/templates.js";
import { h } from "../dom.js";
import { callLink, go } from "../navigation.js";
import { field, form, select, submit, tick } from "../ui/controls.js";
import { card, heading } from "../ui/layout.js";

/**
 * A time as a `datetime-local` field holds it.
 * @param {string} time
 */
function localTime(time) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/**
 * Cancels a draft that `call` replaces. If it was approved meanwhile, `call` goes instead, or both could ring.
 * @param {Call} draft
 * @param {Call} call
 */
async function replace(draft, call) {
  try {
    const { status } = await get(callPath(draft.id), {});
    if (status !== "draft") throw new Error("this draft has been approved or discarded since you opened it");
    await post(`${callPath(draft.id)}/cancel`);
  } catch (error) {
    await remove(callPath(call.id));
    throw error;
  }
}

/** @param {Visit} visit */
export async function newCallPage({ query, signal }) {
  const from = query.get("from");
  /** @type {[Call | undefined, Call[], Page<Contact>, Page<Scenario>]} */
  const [first, earlier, contacts, scenarios] = await Promise.all([
    from ? get(callPath(from), {}, signal) : undefined,
    earlierCalls(signal),
    get("contacts", {}, signal),
    get("scenarios", {}, signal),
  ]);
  const draft = first?.status === "draft" ? first : undefined;
  const numberOf = (/** @type {Call} */ call) => (call.to === "sim:you" ? "" : call.to);

  const to = h("input", {
    required: true,
    list: "numbers",
    autocomplete: "off",
    placeholder: "+1 202 555 0143",
    value: first ? numberOf(first) : (query.get("to") ?? ""),
  });
  let isTyped = query.has("to");
  to.addEventListener("input", () => (isTyped = true));
  const numbers = h(
    "datalist",
    { id: "numbers" },
    contacts.items.map(({ name, phone }) => h("option", { value: phone }, name)),
    scenarios.items.map(({ id, title }) => h("option", { value: `sim:${id}` }, title)),
  );
  const editor = new ContractEditor({
    templates: TEMPLATES,
    earlier,
    first,
    onEarlier(call) {
      if (!isTyped || !to.value) to.value = numberOf(call);
      zone.value = call.options.timezone ?? "";
      record.checked = call.options.record !== false;
    },
  });
  const when = h("input", { type: "datetime-local", value: draft?.notBefore ? localTime(draft.notBefore) : "" });
  const zone = h("input", { list: "zones", placeholder: "From the number", value: first?.options.timezone ?? "" });
  const zones = h(
    "datalist",
    { id: "zones" },
    Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
  );
  const redials = select(
    [
      ["0", "Do not dial again"],
      ["1", "Dial once more"],
      ["2", "Dial twice more"],
    ],
    String(first?.options.redials),
  );
  const record = h("input", { type: "checkbox", checked: first?.options.record !== false });

  async function review() {
    const notBefore = when.value ? new Date(when.value) : undefined;
    if (notBefore && notBefore.getTime() < Date.now())
      throw new Error("that time has passed; choose a later one, or clear it to dial now");
    const options = {
      metadata: draft?.options.metadata,
      redials: Number(redials.value),
      timezone: zone.value || undefined,
      record: record.checked,
    };
    /** @type {Call} */
    const call = await post("calls", {
      to: to.value.trim(),
      contract: await editor.read(),
      draft: true,
      notBefore,
      options,
    });
    if (draft) await replace(draft, call);
    go(callLink(call.id));
  }

  const fields = [
    card(
      "Who",
      h(
        "div",
        "stack",
        field("Number", to, "With its country code. To try a job with no carrier, use sim:restaurant-reservation-en."),
        numbers,
      ),
    ),
    card("The job", editor.element),
    card(
      "When",
      h(
        "div",
        "stack",
        h(
          "div",
          "grid",
          field("Dial at", when, "In your own time. Empty is now."),
          field("Their time zone", zone, "For calling hours and “tomorrow”."),
          field("If nobody answers", redials),
        ),
        tick("Keep the audio", record),
        zones,
      ),
    ),
  ];
  return [
    heading(draft ? "Edit the draft" : "New call", "Nothing is dialled until you have reviewed it."),
    form(review, fields, submit("Review the call")),
  ];
}
