// The two channels over time, with the playhead. Without a waveform, each turn is drawn as a block.

import { fill, h } from "../dom.js";
import { clock } from "../format.js";
import { icon } from "../ui/icons.js";

/** @type {Source[]} */
const LANES = ["callee", "caller"];
const BAR = 3;
const MOST_PINS = 8;
const KEY_STEP_MS = 2000;
/** A live call is drawn on a scale that grows by this much at a time. */
const LIVE_STEP_MS = 30_000;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

export class Timeline {
  #canvas = h("canvas", { "aria-hidden": "true" });
  #pins = h("div", "pins");
  #ticks = h("div", { class: "ticks", "aria-hidden": "true" });
  #time = h("span", "time");
  #slider = h("input", { type: "range", min: 0, step: "any", "aria-label": "Playhead" });
  #track = h(
    "div",
    "track",
    this.#canvas,
    h("div", "ahead"),
    h("div", "span"),
    this.#pins,
    h("div", "playhead"),
    this.#slider,
  );
  #play = h("button", { class: "play", onclick: () => this.#player.toggle() });
  /** Where the page puts what goes with the play button. */
  controls = h("div", "controls");
  element;
  #player;
  #isLive;
  #scaleMs = 0;
  #isDue = false;
  /** @type {Waveform} */
  #waveform = { stepMs: 1, callee: [], caller: [] };
  /** @type {(Span & {source: Source})[]} */
  #turns = [];

  /**
   * @param {import("./player.js").Player} player
   * @param {boolean} isLive
   * @param {AbortSignal} signal
   */
  constructor(player, isLive, signal) {
    this.#player = player;
    this.#isLive = isLive;
    this.#slider.disabled = isLive;
    const names = h("div", "lanes", h("span", "callee", "Callee"), h("span", "caller", "Agent"));
    this.controls.append(...(player.audio ? [this.#play] : []), this.#time);
    const about = { class: `card timeline ${isLive ? "is-live" : ""}`, "aria-label": "Timeline" };
    this.element = h("section", about, this.controls, h("div", "plot", names, this.#track, this.#ticks));

    this.#slider.addEventListener("input", () => player.seek(this.#slider.valueAsNumber));
    this.#slider.addEventListener("keydown", (event) => this.#press(event));
    player.addEventListener("move", () => this.#move());
    const resizing = new ResizeObserver(() => this.#draw());
    resizing.observe(this.#canvas);
    signal.addEventListener("abort", () => resizing.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(), { signal });
    this.#move();
  }

  /** How many steps of the waveform it has. */
  get steps() {
    return this.#waveform.callee.length;
  }

  /** @param {Waveform} more */
  addWaveform({ stepMs, callee, caller }) {
    this.#waveform = {
      stepMs,
      callee: this.#waveform.callee.concat(callee),
      caller: this.#waveform.caller.concat(caller),
    };
    this.#player.extend(this.steps * stepMs);
    this.#drawSoon();
  }

  /** @param {Span & {source: Source}} turn */
  addTurn(turn) {
    this.#turns.push(turn);
    this.#player.extend(turn.endMs);
    this.#drawSoon();
  }

  /**
   * Marks the callee's latest turns that prove something.
   * @param {Verdict} verdict
   */
  mark(verdict) {
    const proofs = verdict.evidence.filter(({ verified, source }) => verified && source === "callee");
    const ends = new Set(proofs.flatMap(({ audio }) => (audio ? [audio.endMs] : [])));
    fill(
      this.#pins,
      [...ends].slice(-MOST_PINS).map((ms) => h("span", { "--at": ms }, icon("check"))),
    );
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (way) this.#player.seek(this.#player.positionMs + way * KEY_STEP_MS);
    else if (event.key === " ") this.#player.toggle();
    else return;
    event.preventDefault();
  }

  #move() {
    const { positionMs, durationMs, span, isPlaying } = this.#player;
    const scaleMs = this.#isLive ? (Math.floor(durationMs / LIVE_STEP_MS) + 1) * LIVE_STEP_MS : Math.max(durationMs, 1);
    if (scaleMs !== this.#scaleMs) this.#drawSoon();
    this.#scaleMs = scaleMs;
    const places = { scale: scaleMs, position: positionMs, from: span?.startMs ?? 0, to: span?.endMs ?? 0 };
    for (const [name, ms] of Object.entries(places)) this.element.style.setProperty(`--${name}`, String(ms));
    this.#slider.max = String(durationMs);
    this.#slider.valueAsNumber = positionMs;
    this.#slider.ariaValueText = `${clock(positionMs)} of ${clock(durationMs)}`;
    fill(this.#time, h("b", {}, clock(positionMs)), !this.#isLive && ` / ${clock(durationMs)}`);
    const action = isPlaying ? "Pause" : "Play";
    if (this.#play.ariaLabel !== action) fill(this.#play, icon(isPlaying ? "pause" : "play")).ariaLabel = action;
  }

  #drawSoon() {
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  #draw() {
    this.#isDue = false;
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const pen = this.#canvas.getContext("2d");
    if (!pen || !width) return;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [msPerPixel, reach] = [this.#scaleMs / width, height / 4 - 3];
    LANES.forEach((lane, index) => {
      const middle = (height / 4) * (1 + 2 * index);
      pen.fillStyle = getComputedStyle(this.#canvas).getPropertyValue(`--${lane}`);
      const bar = (/** @type {number} */ x, /** @type {number} */ wide, /** @type {number} */ half) => {
        pen.beginPath();
        pen.roundRect(x, middle - half, wide, 2 * half, 3);
        pen.globalAlpha = half < 1 ? 0.35 : 1;
        pen.fill();
      };
      if (this.steps) {
        const [peaks, stepsPerPixel] = [this.#waveform[lane], msPerPixel / this.#waveform.stepMs];
        // Each channel fills its lane, but line noise alone is not blown up into speech.
        const loudest = peaks.reduce((most, peak) => Math.max(most, peak), 48);
        for (let x = 0; x * stepsPerPixel < peaks.length; x += BAR) {
          const under = peaks.slice(Math.floor(x * stepsPerPixel), Math.ceil((x + BAR) * stepsPerPixel));
          bar(x, BAR - 1, Math.max(0.5, (Math.max(...under) / loudest) ** 0.8 * reach));
        }
      } else {
        bar(0, width, 0.5);
        for (const { source, startMs, endMs } of this.#turns) {
          if (source === lane) bar(startMs / msPerPixel, Math.max(2, (endMs - startMs) / msPerPixel), reach / 3);
        }
      }
    });
    const gapMs = 1000 * (TICK_SECONDS.find((seconds) => (seconds * 1000) / msPerPixel >= 64) ?? this.#scaleMs / 4000);
    const times = Array.from({ length: Math.ceil((this.#scaleMs - 32 * msPerPixel) / gapMs) }, (_, n) => n * gapMs);
    fill(
      this.#ticks,
      times.map((ms) => h("span", { "--at": ms }, clock(ms))),
    );
  }
}
