// A call that has not been answered: what will be dialled, and within what limits.

import { callPath, post } from "../api.js";
import { fill, h } from "../dom.js";
import { dollars, hasRoundedNumber, label, moment, plural, value } from "../format.js";
import { go, refresh } from "../navigation.js";
import { ask, button, linkButton } from "../ui/controls.js";
import { card, facts, notice, stat } from "../ui/layout.js";
import * as words from "../words.js";

/** A double tap on the button that led here must not dial. */
const SECOND_TAP_MS = 700;

/** @param {Record<string, boolean> | undefined} flags */
const granted = (flags) =>
  Object.entries(flags ?? {})
    .flatMap(([name, isOn]) => (isOn ? [label(name)] : []))
    .join(", ");

/**
 * @template T
 * @param {Record<string, T> | undefined} entries
 * @param {(entry: T) => string} text
 */
const lines = (entries, text) =>
  Object.entries(entries ?? {}).map(([name, entry]) =>
    h("div", {}, h("span", "lead", `${label(name)}: `), h("bdi", {}, text(entry))),
  );

/** @param {Contract} contract */
export function contractFacts(contract) {
  const source = h(
    "details",
    {},
    h("summary", {}, "The whole contract"),
    h("pre", { tabindex: 0 }, JSON.stringify(contract, null, 2)),
  );
  return [
    facts([
      ["It is calling", contract.target?.name],
      ["The agent knows", lines(contract.input, value)],
      ["It must settle", granted(contract.require)],
      ["Within", lines(contract.constraints, words.rule)],
      ["It may", granted(contract.permissions) || "Do nothing but talk"],
      ["Afterwards it asks", contract.intake?.fields.map(({ question }) => h("div", {}, question))],
      ["Language", contract.language === "ja" ? "Japanese" : "English"],
    ]),
    source,
  ];
}

/**
 * What a copy of an earlier job can get wrong.
 * @param {Call} call
 */
function warnings(call) {
  const date = String(call.contract.input?.date);
  const due = new Date(Math.max(Date.now(), Date.parse(call.notBefore ?? "") || 0));
  const day = due.toLocaleDateString("sv", { timeZone: call.options.timezone });
  return [
    !words.isSimulated(call) &&
      /^\d{4}-\d\d-\d\d$/.test(date) &&
      date < day &&
      `The job is for ${date}, which will have passed.`,
    hasRoundedNumber(call.contract.input) &&
      "A long number in the job cannot be shown exactly. See it with `earwitness calls show`.",
  ].filter((text) => text !== false);
}

/** @param {Call} call */
export function waitingCall(call) {
  const { contract, options } = call;
  const [path, isReal] = [callPath(call.id), !words.isSimulated(call)];
  const { maxCostUsd = 0, maxDurationMs = 0 } = contract.budget ?? {};
  const isLater = call.notBefore && Date.parse(call.notBefore) > Date.now();
  const due = call.notBefore && moment(call.notBefore, { timeZoneName: "short" });
  const soon = options.scheduled
    ? `It was due ${due}. Now, or once their calling hours begin`
    : "As soon as a line is free";
  const when = isLater ? due : soon;
  const act = (/** @type {string} */ action) => post(`${path}/${action}`);
  const actions = h("div", "actions");
  if (call.status === "draft") {
    const discard = async () => {
      if (!(await ask("Discard this draft?", "It will not be dialled.", "Discard"))) return;
      await act("cancel");
      go("#/upcoming");
    };
    const approve = button(isLater ? "Approve and schedule" : "Approve and dial", () => act("approve").then(refresh), {
      icon: "phone",
      kind: "primary",
    });
    approve.disabled = true;
    setTimeout(() => (approve.disabled = false), SECOND_TAP_MS);
    fill(
      actions,
      approve,
      // An edit would be our own call, free of the trial's limits.
      !options.trial && linkButton("Edit", `#/new?from=${encodeURIComponent(call.id)}`),
      button("Discard", discard),
    );
  } else {
    fill(
      actions,
      button("Cancel the call", () => act("cancel").then(refresh), { kind: "danger" }),
    );
  }
  return [
    ...warnings(call).map((text) => notice("warn", text)),
    h(
      "div",
      "card stats",
      stat(
        "Number",
        call.to,
        isReal
          ? `A real phone will ring${call.from ? `, from ${call.from}` : ""}`
          : "A simulated callee; no phone rings",
      ),
      stat("Goal", words.goal(contract.goal), contract.goal),
      stat("Cost limit", dollars(maxCostUsd), `For engines${isReal ? "; the carrier charges on top" : ""}`),
      stat("Time limit", plural(Math.round(maxDurationMs / 6000) / 10, "minute"), "Then the agent hangs up"),
    ),
    card("The job", contractFacts(contract)),
    card(
      "Dialling",
      facts([
        ["When", when],
        ["Asked for with", options.trial && "A trial token"],
        ["Their time zone", options.timezone],
        [
          "If nobody answers",
          options.redials ? `Up to ${plural(options.redials, "more attempt")}` : "It is not dialled again",
        ],
        ["Attempts so far", call.attempts > 0 && String(call.attempts)],
        [
          "Audio",
          options.record === false || options.audio === false ? "Not kept" : "Kept, unless the server records no calls",
        ],
      ]),
    ),
    actions,
  ];
}
