// Plays audio that arrives a piece at a time.

export class Speaker {
  #context;
  #cushion;
  #next = 0;

  /**
   * @param {number} rate The context runs at the audio's own rate, or each piece would end in a click.
   * @param {number} cushionMs How far ahead it starts, to ride out late pieces.
   */
  constructor(rate, cushionMs) {
    this.#context = new AudioContext({ sampleRate: rate, latencyHint: "interactive" });
    this.#cushion = cushionMs / 1000;
  }

  /** How long what is queued will take to play. */
  get queuedMs() {
    return Math.max(0, this.#next - this.#context.currentTime) * 1000;
  }

  /**
   * @param {Int16Array} samples
   * @param {number} [channels] They are mixed into one.
   */
  play(samples, channels = 1) {
    const context = this.#context;
    if (context.state !== "running" || samples.length < channels) return;
    const buffer = context.createBuffer(1, Math.floor(samples.length / channels), context.sampleRate);
    const mix = buffer.getChannelData(0);
    samples.forEach((sample, index) => (mix[Math.floor(index / channels)] += sample / 32768));
    if (this.#next < context.currentTime) this.#next = context.currentTime + this.#cushion;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#next);
    this.#next += buffer.duration;
  }

  close() {
    if (this.#context.state !== "closed") this.#context.close();
  }
}
