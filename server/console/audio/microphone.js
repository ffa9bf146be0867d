// The microphone, at whatever rate the browser runs it. The server brings it down to a telephone's.

const REFUSALS = new Map([
  ["NotAllowedError", "the browser was not allowed to use the microphone; allow it for this site, or answer by typing"],
  ["NotFoundError", "no microphone was found; connect one, or answer by typing"],
  ["NotReadableError", "the microphone is in use by another program"],
]);

export class Microphone {
  /** @type {(samples: Int16Array<ArrayBuffer>) => void} */
  onSound = () => {};
  /** Gets each frame's loudest sample, from 0 to 1. @type {(peak: number) => void} */
  onLevel = () => {};
  #context = new AudioContext();
  /** @type {MediaStreamTrack[]} */
  #tracks = [];

  get rate() {
    return this.#context.sampleRate;
  }

  async open() {
    if (!navigator.mediaDevices)
      throw new Error("browsers give the microphone only to https and localhost; answer by typing");
    const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
      throw new Error(REFUSALS.get(error.name) ?? `the microphone did not open: ${error.message}`);
    });
    this.#tracks = stream.getTracks();
    await this.#context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const capture = new AudioWorkletNode(this.#context, "capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    capture.port.onmessage = (/** @type {MessageEvent<Int16Array<ArrayBuffer>>} */ { data }) => {
      this.onSound(data);
      this.onLevel(data.reduce((peak, sample) => Math.max(peak, sample), 0) / 32768);
    };
    this.#context.createMediaStreamSource(stream).connect(capture);
  }

  /** Gives whether it is muted now. */
  toggleMute() {
    for (const track of this.#tracks) track.enabled = !track.enabled;
    return !this.#tracks[0]?.enabled;
  }

  close() {
    for (const track of this.#tracks) track.stop();
    if (this.#context.state !== "closed") this.#context.close();
  }
}
