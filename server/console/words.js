// What the API's names are called on the page. A name from a later release is shown as it is.

import { label, value } from "./format.js";

/**
 * @param {Record<string, string>} names
 * @returns {(name: string) => string}
 */
const from = (names) => (name) => (Object.hasOwn(names, name) ? names[name] : label(name));

export const ending = from({
  agent_hangup: "The agent hung up",
  callee_hangup: "The callee hung up",
  silence: "The callee went silent",
  budget_exceeded: "The budget ran out",
  do_not_call: "They asked not to be called",
  screened: "Stopped by a call screener",
  menu_failed: "A menu led to nobody",
  hold_limit: "Left on hold",
  announcement: "The carrier’s recording answered",
  fax: "A fax answered",
  dial_failed: "It could not be dialled",
  dial_unknown: "Dialling failed; it may have rung",
  cut_off: "Cut off at the time limit",
  carrier_error: "The line broke",
  server_lost: "The server was lost",
  error: "An error ended it",
});

export const party = from({
  person: "A person answered",
  voicemail: "Voicemail answered",
  screener: "A call screener answered",
  menu: "A menu answered",
  hold: "On hold",
  ringback: "Ringing",
  announcement: ending("announcement"),
  fax: ending("fax"),
});

export const goal = from({
  "phone.ask": "Question",
  "phone.inbound": "Take a message",
  "phone.message": "Deliver a message",
  "phone.reception": "Reception",
});

export const operator = from({
  eq: "exactly",
  ne: "not",
  gte: "at least",
  lte: "at most",
  gt: "over",
  lt: "under",
  oneOf: "one of",
});

export const speaker = from({ caller: "Agent", callee: "Callee" });

/**
 * The API calls the agent "the caller", whoever dialled.
 * @param {string} explanation
 */
export const ofAgent = (explanation) => explanation.replaceAll("the caller", "the agent");

/**
 * A rule's parts, with its lower bound first.
 * @param {Record<string, Json>} rule
 */
export const bounds = (rule) => Object.entries(rule).sort(([a], [b]) => a.localeCompare(b));

/** @param {Record<string, Json>} parts */
export function rule(parts) {
  return bounds(parts)
    .map(([name, operand]) => (name === "eq" ? value(operand) : `${operator(name)} ${value(operand)}`))
    .join(", ");
}

/**
 * @param {Verdict} verdict
 * @returns {[string, Tone]}
 */
export function outcome(verdict) {
  if (verdict.complete) return ["Done", "good"];
  if (verdict.status === "constraint_violation") return ["Outside the limits", "bad"];
  return verdict.status === "failed" ? ["Failed", "bad"] : ["Not done", "warn"];
}

/**
 * @param {Call} call
 * @returns {[string, Tone]}
 */
export function standing(call) {
  if (call.endReason === "cancelled") return ["Cancelled", "plain"];
  if (call.result) return outcome(call.result);
  if (call.status === "draft") return ["Draft", "plain"];
  if (call.status === "queued") return [call.options.scheduled ? "Scheduled" : "Queued", "plain"];
  return [label(call.status), "live"];
}

/** @param {Call} call */
export const isSimulated = (call) => call.to.startsWith("sim:");

/** @param {Call} call */
export function otherParty(call) {
  if (call.to === "sim:you") return "You, in practice";
  if (isSimulated(call)) return call.to;
  return (call.direction === "inbound" ? call.from : call.to) || "Unknown number";
}
