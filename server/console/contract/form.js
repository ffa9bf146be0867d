// The parts of a contract that people change most, as form fields. Each writes straight into the contract.

import { h } from "../dom.js";
import { label } from "../format.js";
import { field, tick } from "../ui/controls.js";
import { bounds, operator } from "../words.js";

const USUAL_FIELDS = ["date", "time", "partySize", "price", "quantity", "reference", "confirmed"];

/**
 * @param {string} name
 * @param {Record<string, Json>} values
 * @param {string} key
 */
function flag(name, values, key) {
  const box = h("input", { type: "checkbox", checked: values[key] === true });
  box.addEventListener("change", () => (values[key] = box.checked));
  return tick(name, box);
}

/**
 * A field for each plain value. Lists and tables are left to the source.
 * @param {Record<string, Json>} values
 * @param {(key: string) => string} name
 */
function valueFields(values, name, entries = Object.entries(values)) {
  return entries.map(([key, value]) => {
    if (typeof value === "boolean") return flag(name(key), values, key);
    if (typeof value === "object") return undefined;
    const isNumber = typeof value === "number";
    const isLong = String(value).length > 40 || String(value).includes("\n");
    const input = isLong
      ? h("textarea", { rows: 2 }, String(value))
      : h("input", { value, type: isNumber ? "number" : "text", step: "any" });
    input.required = true;
    input.addEventListener("input", () => (values[key] = isNumber ? Number(input.value) : input.value));
    return field(name(key), input);
  });
}

/** @param {Contract} contract */
function budgetFields(contract) {
  const budget = (contract.budget ??= {});
  const number = { type: "number", step: "any", required: true };
  const cost = h("input", { ...number, min: 0, value: budget.maxCostUsd ?? 1 });
  cost.addEventListener("input", () => (budget.maxCostUsd = cost.valueAsNumber));
  const minutes = h("input", { ...number, min: 0.1, value: (budget.maxDurationMs ?? 600_000) / 60_000 });
  minutes.addEventListener("input", () => (budget.maxDurationMs = Math.round(minutes.valueAsNumber * 60_000)));
  return [field("Cost limit, in US dollars", cost), field("Time limit, in minutes", minutes)];
}

/** @param {Contract} contract */
function requiredFields(contract) {
  const required = (contract.require ??= {});
  return [...new Set([...Object.keys(required), ...USUAL_FIELDS])].map((name) => flag(label(name), required, name));
}

/**
 * @param {Contract} contract
 * @param {boolean} isForAgent False if it only judges, and so needs no input and no budget.
 */
export function contractForm(contract, isForAgent) {
  const limits = Object.entries(contract.constraints ?? {}).flatMap(([name, rule]) =>
    valueFields(rule, (key) => `${label(name)}, ${operator(key)}`, bounds(rule)),
  );
  /** @type {[string, string, Child[]][]} */
  const groups = [
    ["What the agent knows", "grid", isForAgent ? valueFields(contract.input ?? {}, label) : []],
    ["What must be settled", "choices", requiredFields(contract)],
    ["Limits", "grid", [...limits, ...(isForAgent ? budgetFields(contract) : [])]],
  ];
  return groups.map(
    ([title, kind, fields]) =>
      fields.some(Boolean) && h("fieldset", {}, h("legend", {}, title), h("div", kind, fields)),
  );
}
