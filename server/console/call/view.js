// The timeline, the transcript and the verdict of one call, tied together by the playhead.

import { h } from "../dom.js";
import { Alert } from "../ui/layout.js";
import { Player } from "./player.js";
import { Timeline } from "./timeline.js";
import { Transcript } from "./transcript.js";
import { VerdictPanel } from "./verdict.js";

export class CallView {
  alert = new Alert();
  /** @type {Verdict | undefined} */
  #marked;

  /**
   * @param {{contract: Contract, audio?: string, isLive?: boolean}} call
   * @param {AbortSignal} signal
   */
  constructor({ contract, audio, isLive = false }, signal) {
    this.player = new Player(audio, signal);
    this.player.audio?.addEventListener("error", () => this.alert.show("this browser could not play the recording"));
    this.timeline = new Timeline(this.player, isLive, signal);
    this.transcript = new Transcript(this.player, isLive);
    this.verdict = new VerdictPanel(contract, this.transcript, (evidence) => {
      if (evidence.audio && !isLive) this.player.playSpan(evidence.audio);
      this.transcript.point(evidence.utteranceId);
    });
    const panels = h("div", "panels uneven", this.transcript.element, this.verdict.element);
    this.element = h("div", `call-view ${audio ? "has-audio" : ""}`, this.alert.element, this.timeline.element, panels);
  }

  /**
   * @param {Turn} turn
   * @param {Parameters<Transcript["add"]>[1]} [more]
   */
  addTurn(turn, more) {
    const { source, startMs, endMs } = turn;
    this.transcript.add(turn, more);
    if (startMs !== undefined && endMs !== undefined) this.timeline.addTurn({ source, startMs, endMs });
  }

  /**
   * @param {Verdict} verdict
   * @param {string} [when] For any but the final verdict.
   */
  showVerdict(verdict, when) {
    this.verdict.show(verdict, when);
    if (verdict === this.#marked) return;
    this.#marked = verdict;
    this.transcript.mark(verdict);
    this.timeline.mark(verdict);
  }
}
