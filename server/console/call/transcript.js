// What was said, in step with the playhead.

import { fill, h } from "../dom.js";
import { clock } from "../format.js";
import { speaker } from "../words.js";
import { replyLegend } from "./reply-time.js";

/**
 * `text`, with each of `spans` marked where it first stands.
 * @param {string} text
 * @param {string[]} spans
 */
function marked(text, spans) {
  const places = spans.map((span) => [text.indexOf(span), span.length]).filter(([start]) => start >= 0);
  /** @type {Child[]} */
  const parts = [];
  let done = 0;
  for (const [start, length] of places.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start + length <= done) continue;
    parts.push(text.slice(done, start), h("mark", {}, text.slice(Math.max(start, done), start + length)));
    done = start + length;
  }
  return [...parts, text.slice(done)];
}

export class Transcript {
  #list = h("ol", { class: "turns", tabindex: 0, "aria-label": "Turns" });
  #legend = h("div");
  element = h("section", "card transcript", h("h2", {}, "Transcript"), this.#list, this.#legend);
  /** @type {Map<string, {turn: Turn, item: HTMLElement, words: HTMLElement, marks: string}>} */
  #turns = new Map();
  /** @type {HTMLElement | undefined} */
  #current;
  #player;
  #isLive;

  /**
   * @param {import("./player.js").Player} player
   * @param {boolean} isLive
   */
  constructor(player, isLive) {
    this.#player = player;
    this.#isLive = isLive;
    if (isLive) this.#list.ariaLive = "polite";
    player.addEventListener("move", () => this.#follow());
  }

  get hasTurns() {
    return this.#turns.size > 0;
  }

  /** @param {string} id */
  turn(id) {
    return this.#turns.get(id)?.turn;
  }

  /**
   * @param {Turn} turn
   * @param {{aside?: string, reply?: HTMLElement}} [more] `aside` says why the turn is not evidence.
   */
  add(turn, { aside, reply } = {}) {
    const { startMs, source, second } = turn;
    const seek = (/** @type {number} */ ms) => ({ disabled: this.#isLive, onclick: () => this.#player.seek(ms) });
    const time = startMs !== undefined && h("button", { class: "at", tabindex: -1, ...seek(startMs) }, clock(startMs));
    const how = aside ?? (turn.keyed ? "keypad" : startMs !== undefined && startMs === turn.endMs && "typed");
    const words = h("p", { class: "words", dir: "auto" }, turn.text);
    const item = h(
      "li",
      `turn ${source} ${aside ? "is-aside" : ""}`,
      h("div", "said-by", h("b", {}, speaker(source)), time, how && h("span", "how", how), reply),
      words,
      second && second !== turn.text && h("p", "second", h("span", {}, "Second recogniser"), h("bdi", {}, second)),
    );
    this.#turns.set(turn.turnId, { turn, item, words, marks: "" });
    if (reply && !this.#legend.firstChild) this.#legend.append(replyLegend());
    this.#append(item);
  }

  /**
   * @param {string} text
   * @param {Tone} [tone]
   */
  note(text, tone = "plain") {
    this.#append(h("li", `note ${tone}`, text));
  }

  /**
   * Strikes out a turn that proved to be with a machine.
   * @param {string} id
   */
  strike(id) {
    const item = this.#turns.get(id)?.item;
    item?.classList.add("is-aside");
    item?.firstChild?.appendChild(h("span", "how", "with a machine"));
  }

  /**
   * Marks the callee's words on which `verdict` rests.
   * @param {Verdict} verdict
   */
  mark(verdict) {
    const proofs = verdict.evidence.filter(({ verified, source }) => verified && source === "callee");
    const byTurn = Map.groupBy(proofs, ({ utteranceId }) => utteranceId);
    for (const [id, shown] of this.#turns) {
      const spans = (byTurn.get(id) ?? []).map(({ span }) => span);
      if (shown.marks !== spans.join("\n")) fill(shown.words, marked(shown.turn.text, spans));
      shown.marks = spans.join("\n");
    }
  }

  /** @param {string} id */
  point(id) {
    this.#choose(this.#turns.get(id)?.item);
  }

  /** @param {HTMLElement} item */
  #append(item) {
    const list = this.#list;
    const isFollowing = this.#isLive && list.scrollHeight - list.scrollTop - list.clientHeight < 80;
    list.append(item);
    if (isFollowing) list.scrollTop = list.scrollHeight;
  }

  #follow() {
    const { positionMs, span, isAtEnd } = this.#player;
    this.#list.classList.toggle("is-rewound", !isAtEnd && !span);
    if (span) return;
    if (isAtEnd) return this.#choose(undefined);
    const turns = [...this.#turns.values()];
    this.#choose((turns.findLast(({ turn }) => (turn.startMs ?? 0) <= positionMs) ?? turns[0])?.item);
  }

  /** @param {HTMLElement | undefined} item */
  #choose(item) {
    if (item === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    this.#current = item;
    if (!item) return;
    item.ariaCurrent = "true";
    // Only the list scrolls, so that the playhead stays under the pointer.
    this.#list.scrollTop = item.offsetTop - (this.#list.clientHeight - item.offsetHeight) / 2;
  }
}
