// Plays a live call from the growing end of its recording, so it works for a call on any node.

import { send } from "../api.js";
import { sleep } from "../time.js";
import { Speaker } from "./speaker.js";

/** A recording is a WAV file with a header of this length, and two 16-bit samples in each frame. */
const HEADER = 44;
const RATE_AT = 24;
const FRAME = 4;
const EVERY_MS = 250;
/** The recording grows twice a second. */
const CUSHION_MS = 600;
/** A call that is younger than this is played from its start. */
const JOIN_SECONDS = 2;

export class Eavesdrop {
  isOn = false;
  /** Whether there is a recording yet. */
  hasAudio = false;
  #path;
  #signal;
  #isOver = false;
  #playing = Promise.resolve();

  /**
   * @param {string} call The call's path.
   * @param {AbortSignal} signal
   */
  constructor(call, signal) {
    this.#path = `${call}/recording`;
    this.#signal = signal;
  }

  /** @param {boolean} isOn */
  turn(isOn) {
    this.isOn = isOn;
    if (isOn) this.#playing = this.#playing.then(() => this.#play());
  }

  /** Waits until the end of the call has been heard. */
  finish() {
    this.#isOver = true;
    return this.#playing;
  }

  async #play() {
    /** @type {Speaker | undefined} */
    let speaker;
    let [position, isLast] = [0, false];
    for (; this.isOn && !this.#signal.aborted && !(isLast && !speaker?.queuedMs); await sleep(EVERY_MS)) {
      if (isLast) continue;
      isLast = this.#isOver;
      // A request that fails is made again in the next round.
      const piece = this.hasAudio && (await this.#read(position).catch(() => undefined));
      if (!piece) continue;
      if (speaker) {
        speaker.play(new Int16Array(piece.bytes, FRAME), 2);
        position = piece.size;
      } else {
        const rate = new DataView(piece.bytes).getUint32(RATE_AT, true);
        speaker = new Speaker(rate, CUSHION_MS);
        position = piece.size > JOIN_SECONDS * rate * FRAME ? piece.size : HEADER;
      }
    }
    speaker?.close();
  }

  /**
   * The header at first. After that it starts one frame back, as a range past the end is an error.
   * @param {number} position
   */
  async #read(position) {
    const Range = position ? `bytes=${position - FRAME}-` : `bytes=0-${HEADER - 1}`;
    const response = await send(this.#path, { headers: { Range }, signal: this.#signal });
    return { bytes: await response.arrayBuffer(), size: Number(response.headers.get("Content-Range")?.split("/")[1]) };
  }
}
