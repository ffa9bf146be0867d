// The person's side of a practice call: the microphone, and a box to type in.

import { h } from "../dom.js";
import { poll } from "../time.js";
import { button, submit } from "../ui/controls.js";

/** @param {import("../audio/microphone.js").Microphone} microphone */
function controls(microphone) {
  const level = h("span", { class: "level", "aria-hidden": "true" });
  microphone.onLevel = (peak) => level.style.setProperty("--level", String(Math.sqrt(peak)));
  const mute = button("Mute", toggle, { icon: "microphone" });
  mute.ariaPressed = "false";
  function toggle() {
    mute.ariaPressed = String(microphone.toggleMute());
  }
  return [level, mute];
}

/**
 * @param {import("../audio/phone.js").Phone} phone
 * @param {import("./view.js").CallView} view
 * @param {AbortSignal} signal
 */
export function handset(phone, view, signal) {
  const { microphone } = phone;
  const placeholder = microphone ? "Speak, or type" : "Type what the callee says";
  const box = h("input", {
    "aria-label": "Your words",
    placeholder,
    maxlength: 1000,
    autocomplete: "off",
    "data-focus": !microphone,
  });
  // Reading and typing take longer than the agent would wait for speech.
  const isAtKeyboard = () => box.value || (!microphone && document.activeElement === box && view.transcript.hasTurns);
  poll(2000, signal, async () => isAtKeyboard() && phone.send({ type: "typing" }));

  /** @param {SubmitEvent} event */
  function say(event) {
    event.preventDefault();
    if (box.value.trim()) phone.send({ type: "say", text: box.value.trim() });
    box.value = "";
  }
  return h("form", { class: "handset", onsubmit: say }, microphone && controls(microphone), box, submit("Say"));
}
