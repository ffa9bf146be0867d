// Judging a transcript or a recording from elsewhere.

import { post } from "../api.js";
import { CallView } from "../call/view.js";
import { ContractEditor, earlierCalls } from "../contract/editor.js";
import { JUDGING } from "../contract/templates.js";
import { fill, h } from "../dom.js";
import { button, field, form, segments, select, submit } from "../ui/controls.js";
import { card, heading, notice } from "../ui/layout.js";

const EXAMPLE = `Agent: I'd like to book a table for two tomorrow at 7 pm.
Restaurant: Seven is full, I'm afraid. I can put you on the waiting list.
Agent: Wonderful, so that's booked for 7 pm. Goodbye!`;
const MAX_UPLOAD_MIB = 128;

/** @typedef {{contract?: Contract, date?: string}} Job */

/** @param {AbortSignal} signal */
function transcriptInput(signal) {
  const text = h("textarea", {
    rows: 9,
    required: true,
    placeholder: "Agent: A table for two at 7 pm, please.\nRestaurant: You’re booked.",
  });
  const callee = h("input", { placeholder: "From the labels" });
  const example = button("Use an example", () => (text.value = EXAMPLE), { kind: "quiet" });
  return {
    fields: [
      field("Transcript", text, "“Speaker: text” lines, WebVTT, SubRip or a verify document, in English or Japanese."),
    ],
    shortcut: example,
    callee: field("The callee’s label", callee, "Separate several with commas."),
    // A document's own contract stands unless another was chosen.
    hasOwnJob: () => /^\s*\{/.test(text.value) && /"contract"\s*:/.test(text.value),
    /** @param {Job} job */
    async judge(job) {
      const labels = callee.value
        .split(",")
        .map((label) => label.trim())
        .filter(Boolean);
      return {
        verified: await post("verify", { transcript: text.value, callee: labels, ...job }, signal),
        file: undefined,
      };
    },
  };
}

/** @param {AbortSignal} signal */
function recordingInput(signal) {
  const chooser = h("input", { type: "file", required: true, accept: ".wav,.flac,.mp3,.ogg,.oga,.opus" });
  const callee = select([
    ["", "Work it out"],
    ["left", "Left"],
    ["right", "Right"],
  ]);
  return {
    fields: [
      field(
        "Recording",
        chooser,
        `WAV, FLAC, MP3 or Ogg, in English, with one party on each channel. Up to ${MAX_UPLOAD_MIB} MiB and an hour.`,
      ),
    ],
    shortcut: undefined,
    callee: field("The callee’s channel", callee),
    hasOwnJob: () => false,
    /** @param {Job} job */
    async judge({ contract, date }) {
      const [file, upload] = [chooser.files?.[0], new FormData()];
      if (file && file.size > MAX_UPLOAD_MIB * 2 ** 20)
        throw new Error(`the file is over ${MAX_UPLOAD_MIB} MiB; save it as FLAC or MP3`);
      const parts = { contract: JSON.stringify(contract), date, callee: callee.value, audio: file };
      for (const [name, part] of Object.entries(parts)) if (part) upload.append(name, part);
      return { verified: await post("verify/recording", upload, signal), file };
    },
  };
}

/**
 * @param {Verified} verified
 * @param {File | undefined} file
 * @param {AbortSignal} signal
 */
function judged({ document, result, callee }, file, signal) {
  const audio = file && URL.createObjectURL(file);
  if (audio) signal.addEventListener("abort", () => URL.revokeObjectURL(audio));
  const view = new CallView({ contract: document.contract, audio }, signal);
  for (const { id, audio, ...said } of document.utterances) view.addTurn({ turnId: id, ...said, ...audio });
  view.timeline.element.hidden = !audio;
  view.timeline.controls.append(h("span", "hint", `The callee is the ${callee} channel.`));
  view.showVerdict(result);
  return view.element;
}

/** @param {Visit} visit */
export async function checkPage({ signal }) {
  const inputs = { transcript: transcriptInput(signal), recording: recordingInput(signal) };
  /** @type {(typeof inputs)[keyof typeof inputs]} */
  let input = inputs.transcript;
  const editor = new ContractEditor({ templates: JUDGING, earlier: await earlierCalls(signal), isForAgent: false });
  let isJobChosen = false;
  editor.element.addEventListener("input", () => (isJobChosen = true));
  const date = h("input", { type: "date" });
  const day = field("The day of the call", date, "“Tomorrow” counts from it. Empty is today.");
  const [shortcut, fields, result] = [h("div"), h("div", "stack"), h("div", { tabindex: -1, class: "result" })];

  /** @param {string} kind */
  function choose(kind) {
    input = kind === "recording" ? inputs.recording : inputs.transcript;
    fill(shortcut, input.shortcut);
    fill(fields, input.fields, h("div", "grid", input.callee, day));
  }
  choose("transcript");

  let shown = new AbortController();
  async function check() {
    shown.abort();
    shown = new AbortController();
    fill(result);
    const contract = input.hasOwnJob() && !isJobChosen ? undefined : await editor.read();
    const { verified, file } = await input.judge({ contract, date: date.value || undefined });
    const whose = !contract && notice("warn", "It was judged by the document’s own contract, not by the job above.");
    fill(result, whose, judged(verified, file, AbortSignal.any([signal, shown.signal]))).focus({ preventScroll: true });
    result.scrollIntoView();
  }
  const kinds = segments(
    "What to check",
    [
      ["transcript", "Transcript"],
      ["recording", "Recording"],
    ],
    "transcript",
    choose,
  );
  const cards = h(
    "div",
    "panels uneven",
    card("The call", h("div", "stack", h("div", "row", kinds, shortcut), fields)),
    card("The job", editor.element),
  );
  return [
    heading("Check a call", "Judge a call that was held elsewhere. Nothing is stored."),
    form(check, [cards], submit("Check")),
    result,
  ];
}
