// A call that is over: play it, and rewind its verdict.

import { callPath, get, keyedUrl } from "../api.js";
import { h } from "../dom.js";
import { clock, dollars, sentence } from "../format.js";
import { coalesced } from "../time.js";
import { button } from "../ui/controls.js";
import { empty } from "../ui/layout.js";
import { ending } from "../words.js";
import { followLog } from "./log.js";
import { CallView } from "./view.js";

/** A long call has hundreds, and each quotes all that came before it. */
const KEPT_VERDICTS = 40;

/**
 * @param {Call} call
 * @param {Verdict} final
 * @param {AbortSignal} signal
 */
export function endedCall(call, final, signal) {
  const path = callPath(call.id);
  const view = new CallView(
    { contract: call.contract, audio: call.recorded ? keyedUrl(`${path}/recording`) : undefined },
    signal,
  );
  const { player, timeline } = view;
  const [turnEnds, cost] = [/** @type {number[]} */ ([]), h("span", "hint")];
  /** A verdict changes only where a turn ends, so it is kept by that time. @type {Map<number, Verdict>} */
  const verdicts = new Map();
  const toEnd = button("Final verdict", () => player.seek(Infinity));
  const hint = h("span", "hint", `${call.recorded ? "" : "No audio. "}Drag to rewind the verdict.`);
  timeline.controls.append(cost, hint, toEnd);

  /**
   * @param {Verdict} verdict
   * @param {string} [when]
   */
  function show(verdict, when) {
    view.showVerdict(verdict, when);
    [hint.hidden, toEnd.hidden] = [Boolean(when), !when];
  }

  const rewind = coalesced(async () => {
    if (player.isAtEnd) return show(final);
    const { positionMs } = player;
    const at = turnEnds.reduce((latest, end) => (end <= positionMs ? Math.max(latest, end) : latest), 0);
    const verdict = verdicts.get(at) ?? (await get(`${path}/verdict`, { at }, signal));
    if (verdicts.size > KEPT_VERDICTS) verdicts.clear();
    verdicts.set(at, verdict);
    show(verdict, `At ${clock(positionMs)}`);
  });
  player.addEventListener("follow", () => rewind().catch(view.alert.show));

  let [usd, cause] = [0, ""];
  const log = followLog(call, view, signal, (event) => {
    if (event.type === "transcript.final") turnEnds.push(event.endMs ?? 0);
    if (event.type === "error") cause = sentence(event.message);
    if (event.type === "usage") cost.textContent = `Engines cost ${dollars((usd += event.usd))}`;
    // The last turn's verdict can then be told from the final one.
    if (event.type === "call.ended" && !call.recorded) player.extend(player.durationMs + 500);
  });
  if (call.recorded)
    get(`${path}/waveform`, {}, signal).then((waveform) => timeline.addWaveform(waveform), view.alert.show);
  return log.catch(view.alert.show).then(() => {
    if (!call.startedAt)
      return h(
        "div",
        "card",
        empty("phone", ending(call.endReason ?? ""), cause || "Nobody spoke, so there is nothing to judge."),
      );
    show(final);
    return view.element;
  });
}
