// A call in progress, with its evidence as it comes.

import { callPath, get } from "../api.js";
import { Eavesdrop } from "../audio/eavesdrop.js";
import { takePhone } from "../audio/phone.js";
import { h } from "../dom.js";
import { refresh } from "../navigation.js";
import { coalesced, poll } from "../time.js";
import { button } from "../ui/controls.js";
import { handset } from "./handset.js";
import { followLog } from "./log.js";
import { CallView } from "./view.js";

/**
 * @param {Call} call
 * @param {Visit} visit
 */
export function liveCall(call, { query, signal }) {
  const path = callPath(call.id);
  const view = new CallView({ contract: call.contract, isLive: true }, signal);
  const { timeline } = view;
  const [phone, eavesdrop] = [takePhone(call.id, signal), new Eavesdrop(path, signal)];

  const listen = button("Listen", () => setListening(!eavesdrop.isOn), { icon: "sound" });
  /** @param {boolean} isOn */
  function setListening(isOn) {
    eavesdrop.turn(isOn);
    listen.ariaPressed = String(isOn);
  }
  if (phone) {
    view.transcript.element.append(handset(phone, view, signal));
  } else if (call.recorded) {
    timeline.controls.append(h("span", "hint", "The sound is a moment behind."), listen);
    setListening(query.has("listen") && navigator.userActivation?.hasBeenActive !== false);
  }

  const judge = coalesced(async () => view.showVerdict(await get(`${path}/verdict`, {}, signal), "So far"));
  const log = followLog(call, view, signal, ({ type }) => {
    if (["call.started", "transcript.final", "callee.party"].includes(type)) judge().catch(view.alert.show);
  });
  log.then(() => eavesdrop.finish()).then(() => signal.aborted || refresh(), view.alert.show);
  if (call.recorded) {
    poll(500, signal, async () => {
      timeline.addWaveform(await get(`${path}/waveform`, { from: timeline.steps }, signal));
      eavesdrop.hasAudio = timeline.steps > 0;
    });
  }
  return { element: view.element, phone };
}
