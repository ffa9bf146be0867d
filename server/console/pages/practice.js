// Trying the agent with no carrier: answer its call, or watch it with a simulated callee.

import { callPath, get, post } from "../api.js";
import { Phone } from "../audio/phone.js";
import { ContractEditor, earlierCalls } from "../contract/editor.js";
import { ANSWERING, TEMPLATES } from "../contract/templates.js";
import { fill, h } from "../dom.js";
import { label } from "../format.js";
import { callLink, go } from "../navigation.js";
import { sleep } from "../time.js";
import { button, form, segments, submit } from "../ui/controls.js";
import { badge, card, heading } from "../ui/layout.js";

/** A call that has not begun by then is shown as waiting. */
const START_TRIES = 20;
const DIFFICULTIES = ["easy", "normal", "hard", "extreme"];

/**
 * @param {Scenario} scenario
 * @param {AbortSignal} signal
 */
function scenarioTile(scenario, signal) {
  /** @param {boolean} audio */
  async function play(audio) {
    /** @type {Call} */
    let call = await post("calls", { to: `sim:${scenario.id}`, options: { audio } });
    for (let tries = 0; tries < START_TRIES && !call.startedAt && !signal.aborted; tries++) {
      await sleep(150);
      call = await get(callPath(call.id), {});
    }
    if (!signal.aborted) go(`${callLink(call.id)}${audio ? "?listen" : ""}`);
  }
  const hasVoice = scenario.language === "en";
  return h(
    "article",
    { class: "card tile", "aria-label": scenario.title },
    h("h3", { lang: scenario.language }, scenario.title, badge([label(scenario.difficulty), "plain"])),
    h("p", { lang: scenario.language }, scenario.brief),
    h("p", { class: "hint", lang: scenario.language }, scenario.description),
    h(
      "div",
      "actions",
      hasVoice && button("Watch", () => play(true), { icon: "play" }),
      button("Run in text", () => play(false), hasVoice ? { kind: "quiet" } : {}),
    ),
  );
}

/** @param {Visit} visit */
export async function practicePage({ query, signal }) {
  const from = query.get("from");
  /** @type {[Call | undefined, Call[], Page<Scenario>]} */
  const [first, earlier, scenarios] = await Promise.all([
    from ? get(callPath(from), {}, signal) : undefined,
    earlierCalls(signal),
    get("scenarios", {}, signal),
  ]);
  const editor = new ContractEditor({ templates: [...TEMPLATES, ...ANSWERING], earlier, first });

  /** @param {string} way */
  async function answer(way) {
    const phone = new Phone(way === "microphone");
    try {
      await phone.answer(await editor.read());
      signal.throwIfAborted();
    } catch (error) {
      phone.hangUp();
      throw error;
    }
    go(callLink(phone.callId));
  }
  const ways = [
    submit("Answer with the microphone", { icon: "microphone", kind: "primary", value: "microphone" }),
    submit("Answer by typing", { icon: "keyboard", value: "typing" }),
    h("span", "hint", "Headphones keep the agent from hearing itself."),
  ];
  const about = h(
    "p",
    "hint",
    "The agent rings, and you play the other party. Hedge, change the time or take it back, and watch what counts.",
  );

  scenarios.items.sort((a, b) => DIFFICULTIES.indexOf(a.difficulty) - DIFFICULTIES.indexOf(b.difficulty));
  const tiles = h("div", "tiles");
  const show = (/** @type {string} */ language) =>
    fill(
      tiles,
      scenarios.items.filter((it) => it.language === language).map((it) => scenarioTile(it, signal)),
    );
  show("en");
  return [
    heading("Practice", "No phone rings, and no carrier is needed. Practice calls are saved like any other."),
    card("Answer the agent yourself", form(answer, [about, editor.element], ...ways)),
    h(
      "div",
      "row",
      h("h2", {}, "Watch a scenario"),
      segments(
        "Language",
        [
          ["en", "English"],
          ["ja", "Japanese"],
        ],
        "en",
        show,
      ),
    ),
    tiles,
  ];
}
