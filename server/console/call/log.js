// Follows a call's event log, and writes it into the view.

import { callPath, keyedUrl } from "../api.js";
import { capital, label } from "../format.js";
import * as words from "../words.js";
import { replyTime } from "./reply-time.js";

/**
 * What the transcript says of an event that is not speech.
 * @param {CallEvent} event
 * @returns {[string, Tone?] | undefined}
 */
function note(event) {
  switch (event.type) {
    case "agent.speech.ended":
      return event.cutOff ? [`The agent was interrupted after “${event.cutOff}”`] : undefined;
    case "agent.keys":
      return [`The agent pressed ${event.keys}`];
    case "agent.changed":
      return [`The agent failed, and ${event.brain} took over`, "warn"];
    case "agent.action":
      return [[label(event.action), event.detail].filter(Boolean).join(": ")];
    case "alert":
      return [`${label(event.level)}: ${event.categories.map(label).join(", ").toLowerCase()}`, "bad"];
    case "do_not_call":
      return ["The callee asked not to be called again", "warn"];
    case "call.transfer":
      return ["Transferring to a person"];
    case "error":
      return [capital(event.message), event.fatal ? "bad" : "warn"];
    case "call.ended":
      return [words.ending(event.reason)];
    default:
      return undefined;
  }
}

/**
 * Resolves once the log is whole, and calls `onEvent` after each event on the way.
 * @param {Call} call
 * @param {import("./view.js").CallView} view
 * @param {AbortSignal} signal
 * @param {(event: CallEvent) => void} onEvent
 * @returns {Promise<void>}
 */
export function followLog(call, view, signal, onEvent) {
  // A call in text runs on a virtual clock, so its reply times are not measurements.
  const isTimed = !words.isSimulated(call) || call.recorded || call.options.audio === true;
  let party = "person";
  /** @type {HTMLElement | undefined} */
  let reply;

  /** @param {CallEvent} event */
  function write(event) {
    if (event.type === "transcript.final" || event.type === "transcript.machine") {
      const aside = event.type === "transcript.machine" ? "with a machine" : undefined;
      view.addTurn(event, { aside, reply: event.source === "caller" ? reply : undefined });
      reply = undefined;
    } else if (event.type === "transcript.ignored" && event.text) {
      view.addTurn(event, { aside: "not taken as a turn" });
    } else if (event.type === "turn.trace" && isTimed) {
      const answered = view.transcript.turn(event.trace.turnId);
      reply = answered?.startMs === answered?.endMs ? undefined : replyTime(event.trace);
    } else if (event.type === "callee.party") {
      event.voids?.forEach((id) => view.transcript.strike(id));
      if (event.party !== party) view.transcript.note(words.party(event.party));
      party = event.party;
    }
    const text = note(event);
    if (text) view.transcript.note(...text);
  }

  return new Promise((resolve, reject) => {
    const source = new EventSource(keyedUrl(`${callPath(call.id)}/events`));
    signal.addEventListener("abort", () => source.close());
    source.addEventListener("open", () => view.alert.show());
    source.addEventListener("message", ({ data }) => {
      /** @type {CallEvent} */
      const event = JSON.parse(data);
      write(event);
      onEvent(event);
      if (event.type !== "result") return;
      source.close();
      resolve();
    });
    source.addEventListener("error", () => {
      if (source.readyState === EventSource.CLOSED) reject(new Error("the call’s events stopped; load the page again"));
      else view.alert.show("the connection was lost, and is being made again");
    });
  });
}
