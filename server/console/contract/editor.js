// Choosing a job and changing it, in a form or as YAML or JSON.

import { get, post } from "../api.js";
import { callTitle } from "../call/row.js";
import { fill, h } from "../dom.js";
import { hasRoundedNumber, moment } from "../format.js";
import { field, segments, select } from "../ui/controls.js";
import { notice } from "../ui/layout.js";
import { otherParty } from "../words.js";
import { contractForm } from "./form.js";

/**
 * The latest calls with different jobs.
 * @param {AbortSignal} signal
 */
export async function earlierCalls(signal) {
  /** @type {Page<Call>} */
  const { items } = await get("calls", { limit: 20, direction: "outbound" }, signal);
  const jobs = Map.groupBy(items, ({ contract }) => JSON.stringify(contract));
  return [...jobs.values()].map(([latest]) => latest).filter(({ contract }) => contract.goal !== "phone.ask");
}

export class ContractEditor {
  #body = h("div", "stack");
  #source = h("textarea", {
    class: "source",
    rows: 16,
    spellcheck: "false",
    "aria-label": "The contract, in YAML or JSON",
  });
  #isSource = false;
  #isForAgent;
  /** @type {Contract} */
  #contract;
  element;

  /**
   * @param {object} choices
   * @param {[string, Contract][]} choices.templates
   * @param {Call[]} choices.earlier
   * @param {Call} [choices.first] The call whose job it starts with, in place of the first template.
   * @param {boolean} [choices.isForAgent]
   * @param {(call: Call) => void} [choices.onEarlier]
   */
  constructor({ templates, earlier, first, isForAgent = true, onEarlier }) {
    const calls = first ? [first, ...earlier.filter(({ id }) => id !== first.id)] : earlier;
    const options = calls.map((call) => {
      const text = `${callTitle(call)} · ${otherParty(call)} · ${moment(call.createdAt)}`;
      return h("option", { value: call.id, selected: call === first }, text);
    });
    const picker = select(templates.map(([name], index) => [String(index), name]));
    if (options.length) picker.append(h("optgroup", { label: "Earlier calls" }, options));
    picker.addEventListener("change", () => {
      const call = calls.find(({ id }) => id === picker.value);
      if (call) onEarlier?.(call);
      this.#contract = structuredClone(call?.contract ?? templates[Number(picker.value)][1]);
      this.#show();
    });
    const modes = segments(
      "Edit as",
      [
        ["form", "Form"],
        ["source", "YAML or JSON"],
      ],
      "form",
      async (mode) => {
        if (this.#isSource) this.#contract = await this.read();
        this.#isSource = mode === "source";
        this.#show();
      },
    );
    this.#isForAgent = isForAgent;
    this.#contract = structuredClone(first?.contract ?? templates[0][1]);
    this.element = h("div", "stack", h("div", "row", field("Start from", picker), modes), this.#body);
    this.#show();
  }

  /**
   * The contract as the server reads it.
   * @returns {Promise<Contract>}
   */
  async read() {
    const text = this.#isSource ? this.#source.value : JSON.stringify(this.#contract);
    if (this.#isForAgent && text.includes("****")) throw new Error("a masked value is still ****; type it again");
    const contract = await post("contracts/parse", { text }).catch((error) => {
      // The form has no lines.
      if (!this.#isSource) error.message = error.message.replace(/^line \d+: /, "in the job, ");
      throw error;
    });
    if (hasRoundedNumber(contract.input)) throw new Error("a number in the job is too long; type it again, in quotes");
    return contract;
  }

  #show() {
    this.#source.value = JSON.stringify(this.#contract, null, 2);
    const isMasked = this.#isForAgent && this.#source.value.includes("****");
    const warning =
      isMasked && notice("warn", "A card number or PIN was masked when this job was stored. Type it again.");
    fill(this.#body, warning, this.#isSource ? this.#source : contractForm(this.#contract, this.#isForAgent));
  }
}
