// The playhead. With no audio it can still be moved.

/** Recognisers place a turn tightly, so a little is played on each side. */
const MARGIN_MS = 150;

/** Fires `move` whenever anything changes, and `follow` when the person has moved the playhead or let it run. */
export class Player extends EventTarget {
  positionMs = 0;
  durationMs = 0;
  /** The stretch that is being played alone, or was last. @type {Span | undefined} */
  span;
  audio;

  /**
   * @param {string | undefined} source
   * @param {AbortSignal} signal
   */
  constructor(source, signal) {
    super();
    if (!source) return;
    const audio = (this.audio = new Audio(source));
    audio.preload = "metadata";
    // Frames stop in a hidden tab, and `timeupdate` is too coarse to draw by.
    for (const name of ["timeupdate", "pause", "ended"]) audio.addEventListener(name, () => this.#update(audio));
    audio.addEventListener("play", () => this.#animate(audio));
    audio.addEventListener("durationchange", () => this.extend(audio.duration * 1000));
    signal.addEventListener("abort", () => {
      audio.pause();
      audio.removeAttribute("src");
    });
  }

  get isPlaying() {
    return this.audio?.paused === false;
  }

  get isAtEnd() {
    return this.positionMs >= this.durationMs;
  }

  /**
   * Makes the call at least this long. A playhead that is at the end stays there.
   * @param {number} durationMs
   */
  extend(durationMs) {
    if (!Number.isFinite(durationMs) || durationMs <= this.durationMs) return;
    if (this.isAtEnd) this.positionMs = durationMs;
    this.durationMs = durationMs;
    this.#tell("move");
  }

  /** @param {number} ms */
  seek(ms) {
    this.span = undefined;
    this.#moveTo(ms);
    this.#tell("move", "follow");
  }

  toggle() {
    if (this.isPlaying) return this.audio?.pause();
    this.seek(this.isAtEnd ? 0 : this.positionMs);
    this.#play();
  }

  /**
   * Plays one stretch and stops.
   * @param {Span} span
   */
  playSpan(span) {
    this.span = span;
    this.#moveTo(span.startMs - MARGIN_MS);
    if (span.startMs < span.endMs) this.#play();
    else this.audio?.pause();
    this.#tell("move");
  }

  #play() {
    // A pause before it has begun rejects it, and audio that cannot be read fires `error` as well.
    this.audio?.play().catch(() => {});
  }

  /** @param {number} ms */
  #moveTo(ms) {
    this.positionMs = Math.max(0, Math.min(ms, this.durationMs));
    if (this.audio) this.audio.currentTime = this.positionMs / 1000;
  }

  /** @param {HTMLAudioElement} audio */
  #animate(audio) {
    this.#update(audio);
    if (!audio.paused) requestAnimationFrame(() => this.#animate(audio));
  }

  /** @param {HTMLAudioElement} audio */
  #update(audio) {
    if (audio.ended && !this.span) this.positionMs = this.durationMs;
    else if (!audio.paused) this.positionMs = audio.currentTime * 1000;
    if (this.span && this.positionMs >= this.span.endMs + MARGIN_MS) audio.pause();
    this.#tell("move", ...(this.span ? [] : ["follow"]));
  }

  /** @param {...string} names */
  #tell(...names) {
    for (const name of names) this.dispatchEvent(new Event(name));
  }
}
