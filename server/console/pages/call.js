// One call, at whatever stage it is.

import { Problem, callPath, get, keyedUrl, post, remove } from "../api.js";
import { endedCall } from "../call/ended.js";
import { liveCall } from "../call/live.js";
import { contractFacts, waitingCall } from "../call/order.js";
import { callTitle } from "../call/row.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { go, refresh } from "../navigation.js";
import { poll } from "../time.js";
import { ask, button, linkButton } from "../ui/controls.js";
import { Alert, badge, card, empty, facts, heading } from "../ui/layout.js";
import * as words from "../words.js";

/**
 * @param {Call} call
 * @param {...Child} actions
 */
function header(call, ...actions) {
  const way = call.direction === "inbound" ? "From" : "To";
  const parts = [
    `${way} ${words.otherParty(call).replace("You", "you")}`,
    moment(call.startedAt ?? call.createdAt),
    call.endReason && words.ending(call.endReason),
  ];
  const title = call.status === "draft" ? "Review before it dials" : callTitle(call);
  return heading(
    title,
    [badge(words.standing(call)), ...parts.map((part) => part && h("span", "part", part))],
    ...actions,
  );
}

/** @param {Call} call */
function about(call) {
  const record = facts([
    ["Id", h("code", {}, call.id)],
    ["From", call.from],
    ["To", call.to],
    ["Route", call.route],
    ["Attempts", call.attempts > 1 && String(call.attempts)],
  ]);
  return h("div", "panels uneven", card("The job", contractFacts(call.contract)), card("The call", record));
}

/** @param {Call} call */
function endedActions(call) {
  const path = callPath(call.id);
  const download = call.recorded && linkButton("Audio", keyedUrl(`${path}/recording`), { icon: "download" });
  if (download) download.download = `${call.id}.wav`;
  const erase = async () => {
    if (!(await ask("Delete this call?", "Its transcript and audio go too. This cannot be undone.", "Delete"))) return;
    await remove(path);
    go("#/calls");
  };
  const again = `#/${call.to === "sim:you" ? "practice" : "new"}?from=${encodeURIComponent(call.id)}`;
  const mayRepeat = call.direction === "outbound" && call.contract.goal !== "phone.ask";
  return [
    mayRepeat && linkButton("Call again", again, { icon: "repeat" }),
    download,
    button("Delete", erase, { icon: "trash" }),
  ];
}

/** @param {Visit} visit */
export async function callPage(visit) {
  const { signal } = visit;
  const path = callPath(visit.id);
  /** @type {Call | undefined} */
  const call = await get(path, {}, signal).catch((error) => {
    if (!(error instanceof Problem && error.status === 404)) throw error;
  });
  if (!call) {
    const gone = empty(
      "search",
      "There is no call with this id",
      "It may have been deleted.",
      linkButton("Go to calls", "#/calls"),
    );
    return [heading("No such call"), h("div", "card", gone)];
  }
  if (call.result)
    return [header(call, ...endedActions(call)), await endedCall(call, call.result, signal), about(call)];
  if (call.status === "live") {
    const { element, phone } = liveCall(call, visit);
    const hangUp = () => (phone ? phone.hangUp() : post(`${path}/cancel`));
    return [header(call, button("Hang up", hangUp, { kind: "danger" })), element, about(call)];
  }
  const alert = new Alert();
  const isLater = () => Date.parse(call.notBefore ?? "") > Date.now();
  const wasLater = isLater();
  const look = async () =>
    ((await get(path, {}, signal)).status !== call.status || isLater() !== wasLater) && refresh();
  const isSoon = call.status !== "draft" && Date.parse(call.notBefore ?? call.createdAt) < Date.now() + 5000;
  poll(isSoon ? 300 : 3000, signal, look, alert.show);
  return [header(call), alert.element, ...waitingCall(call)];
}
