// A verdict, field by field. It only shows what the server decided.

import { fill, h } from "../dom.js";
import { clock, label, plural, sentence, value } from "../format.js";
import { icon } from "../ui/icons.js";
import { badge, checked } from "../ui/layout.js";
import * as words from "../words.js";

/**
 * The words to show for a field, the callee's first: what settled it, or else the last that was said of it.
 * @param {Evidence[]} mentions
 */
function quotes(mentions) {
  const proofs = mentions.filter(({ verified }) => verified);
  if (!proofs.length) {
    const last = mentions.findLast(({ source }) => source === "callee") ?? mentions.at(-1);
    const readings = mentions.filter(({ utteranceId }) => utteranceId === last?.utteranceId).slice(-2);
    return [...new Set([...readings, ...mentions.slice(-1)])];
  }
  const theirs = proofs.filter(({ source }) => source === "callee");
  const stated = theirs.findLast(({ explicit }) => explicit);
  return stated ? [stated] : [...theirs.slice(-1), ...proofs.filter(({ source }) => source === "caller").slice(-1)];
}

/**
 * @param {Verdict} verdict
 * @param {boolean} isFinal
 * @param {boolean} requiresNothing
 */
function summary({ status, complete, missing }, isFinal, requiresNothing) {
  if (status === "constraint_violation") return "A value was agreed that the contract does not allow.";
  if (isFinal && status === "failed") return "The call was not heard to its end, so nothing on it can be relied on.";
  if (missing.length) return `${plural(missing.length, "required field is", "required fields are")} open.`;
  if (requiresNothing)
    return "This job has nothing to settle. It is done once the callee has spoken and the call has ended.";
  if (!isFinal) return "Every required field is settled. Only a call that has ended can be done.";
  return complete ? "The callee’s own words settle every required field." : "The call had not ended.";
}

export class VerdictPanel {
  #title = h("h2");
  #summary = h("p", { role: "status" });
  #head = h("div", "summary", this.#title, this.#summary);
  #fields = h("ul", "fields");
  element = h("section", { class: "card verdict", "aria-label": "Verdict" }, this.#head, this.#fields);
  #required;
  #transcript;
  #choose;
  /** @type {Verdict | undefined} */
  #shown;

  /**
   * @param {Contract} contract
   * @param {import("./transcript.js").Transcript} transcript
   * @param {(evidence: Pick<Evidence, "utteranceId" | "audio">) => void} choose
   */
  constructor(contract, transcript, choose) {
    this.#required = Object.entries(contract.require ?? {}).flatMap(([name, isRequired]) => (isRequired ? [name] : []));
    this.#transcript = transcript;
    this.#choose = choose;
  }

  /**
   * @param {Verdict} verdict
   * @param {string} [when] For any but the final verdict, such as "At 0:21".
   */
  show(verdict, when) {
    fill(this.#title, "Verdict", badge(when ? [when, "live"] : words.outcome(verdict)));
    const text = summary(verdict, !when, !this.#required.length);
    // A screen reader reads out each change.
    if (this.#summary.textContent !== text) fill(this.#summary, text);
    if (verdict === this.#shown) return;
    this.#shown = verdict;
    const mentions = Map.groupBy(verdict.evidence, ({ field }) => field);
    const names = new Set([...this.#required, ...Object.keys(verdict.open), ...Object.keys(verdict.fields)]);
    const answers = verdict.intake.answers.map(({ label, value, utteranceId }) => {
      const { startMs, endMs } = this.#transcript.turn(utteranceId) ?? {};
      const audio = startMs !== undefined && endMs !== undefined ? { startMs, endMs } : undefined;
      return checked({ state: "settled", name: label, value, onclick: () => this.#choose({ utteranceId, audio }) });
    });
    fill(
      this.#fields,
      [...names].map((name) => this.#field(verdict, name, quotes(mentions.get(name) ?? []))),
      answers,
    );
  }

  /**
   * @param {Verdict} verdict
   * @param {string} name
   * @param {Evidence[]} quoted
   */
  #field(verdict, name, quoted) {
    const open = Object.hasOwn(verdict.open, name) ? verdict.open[name] : undefined;
    const breaches = verdict.constraints.violations.filter(({ field }) => field === name);
    const state = open ? "open" : breaches.length ? "broken" : "settled";
    const values = open?.values ?? [];
    const shown = open
      ? [values.length === 1 && value(values[0]), label(open.reason)].filter(Boolean).join(" · ")
      : [value(verdict.fields[name]), name === "price" && verdict.currency].filter(Boolean).join(" ");
    const onclick = quoted.length ? () => this.#choose(quoted[0]) : undefined;
    const earlier = new Set(
      verdict.history.filter((old) => old.field === name && old.value !== null).map((old) => value(old.value)),
    );
    const item = checked(
      { state, name: label(name), value: shown, onclick },
      breaches.map((breach) => h("p", "why", `The contract allows ${words.rule({ [breach.rule]: breach.expected })}.`)),
      open && h("p", "why", sentence(words.ofAgent(open.explanation)), " ", values.length > 1 && readings(values)),
      quoted.flatMap((evidence) => this.#quote(evidence, open ? quoted : undefined)),
      open && h("p", "why", h("span", "lead", "To settle it: "), h("q", {}, open.question)),
      earlier.size > 0 && h("p", "why", h("span", "lead", `Replaced ${[...earlier].join(", ")}`)),
    );
    item.dataset.field = name;
    return item;
  }

  /**
   * @param {Evidence} evidence
   * @param {Evidence[]} [doubtful] All that is quoted, if the field is open. A second reading is then shown too.
   */
  #quote(evidence, doubtful) {
    const turn = this.#transcript.turn(evidence.utteranceId);
    const line = (/** @type {string} */ text, /** @type {string} */ who) => {
      const by = [who, evidence.audio && clock(evidence.audio.startMs), words.ofAgent(evidence.note ?? "")]
        .filter(Boolean)
        .join(" · ");
      const hasSound = evidence.audio && evidence.audio.startMs < evidence.audio.endMs;
      const attributes = { class: `quote ${evidence.source}`, onclick: () => this.#choose(evidence) };
      return h("button", attributes, h("q", { dir: "auto" }, text), h("span", "by", hasSound && icon("play"), by));
    };
    if (!doubtful || !turn?.second || turn.second === turn.text)
      return [line(evidence.span, words.speaker(evidence.source))];
    const ours = doubtful.filter(({ utteranceId }) => utteranceId === evidence.utteranceId);
    if (ours[0] !== evidence) return [];
    const heard = (/** @type {string} */ text) => ours.find(({ transcript }) => transcript === text)?.span ?? text;
    return [line(heard(turn.text), "First recogniser"), line(heard(turn.second), "Second recogniser")];
  }
}

/** @param {Json[]} values */
function readings(values) {
  return values.flatMap((it, index) => [index > 0 && " or ", h("span", "reading", value(it))]);
}
