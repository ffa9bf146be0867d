// The browser as the far end of a practice call.

import { Problem, keyedUrl } from "../api.js";
import { sleep } from "../time.js";
import { Microphone } from "./microphone.js";
import { Speaker } from "./speaker.js";

const LINE_RATE = 8000;
const CUSHION_MS = 80;
/** With more than this queued, silence is left out, so that the agent is not heard late for the rest of the call. */
const BEHIND_MS = 160;
/** How long a call waits for its page to open. */
const HANDOVER_MS = 10_000;

/** The call that has been answered, until its page takes it. @type {Phone | undefined} */
let answered;

export class Phone {
  callId = "";
  #speaker = new Speaker(LINE_RATE, CUSHION_MS);
  /** @type {WebSocket | undefined} */
  #socket;

  /** @param {boolean} hasMicrophone Make it during a click, or browsers keep it silent. */
  constructor(hasMicrophone) {
    this.microphone = hasMicrophone ? new Microphone() : undefined;
  }

  /**
   * Has the agent ring, and picks up.
   * @param {Contract} contract
   */
  async answer(contract) {
    await this.microphone?.open();
    const socket = (this.#socket = new WebSocket(keyedUrl("practice").replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => this.send({ contract, rate: this.microphone?.rate }));
    socket.addEventListener("close", () => this.hangUp());
    this.callId = await new Promise((resolve, reject) => {
      socket.addEventListener("close", () =>
        reject(new Error("the call did not connect; a proxy must pass WebSockets")),
      );
      socket.addEventListener("message", ({ data }) => {
        if (typeof data !== "string") return this.#hear(new Int16Array(data));
        const { callId, problem } = JSON.parse(data);
        return problem ? reject(new Problem(problem)) : resolve(callId);
      });
    });
    if (this.microphone) this.microphone.onSound = (samples) => this.#write(samples);
    answered = this;
    sleep(HANDOVER_MS).then(() => answered === this && this.hangUp());
  }

  /** @param {object} message */
  send(message) {
    this.#write(JSON.stringify(message));
  }

  hangUp() {
    this.#socket?.close(1000);
    this.microphone?.close();
    sleep(this.#speaker.queuedMs).then(() => this.#speaker.close());
  }

  /** @param {string | Int16Array<ArrayBuffer>} data */
  #write(data) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  /** @param {Int16Array} samples */
  #hear(samples) {
    if (this.#speaker.queuedMs < BEHIND_MS || samples.some(Boolean)) this.#speaker.play(samples);
  }
}

/**
 * The phone of this call, if this tab answered it. Leaving the page then hangs up.
 * @param {string} callId
 * @param {AbortSignal} signal
 */
export function takePhone(callId, signal) {
  const phone = answered?.callId === callId ? answered : undefined;
  if (phone) answered = undefined;
  signal.addEventListener("abort", () => phone?.hangUp());
  return phone;
}
