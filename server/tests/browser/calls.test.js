// Calls in real audio.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Server, heading, launch, press, verdictOf, visit } from "./rig.js";
import { microphoneFile } from "./voice.js";

const rig = { server: new Server() };
const { server } = rig;
/** The agent has made its request by then. If it has not, it is interrupted, and the words come round again. */
const QUIET_SECONDS = 12;

before(async () => {
  await server.start();
  const file = await microphoneFile(
    server,
    QUIET_SECONDS,
    "Certainly, you're booked for two people tomorrow at seven.",
  );
  rig.browser = await launch(
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-audio-capture=${file}`,
  );
});
after(() => Promise.all([rig.browser?.close(), server.stop()]));

const callOf = (page) => server.api(`calls/${/call_\w+/.exec(page.url())[0]}`);

/** Notes the loudest sample that the page plays live, and each stretch of a recording that it plays. */
function tapSpeakers(page) {
  return page.evaluate(() => {
    Object.assign(window, { loudest: 0, stretches: [] });
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...when) {
      window.loudest = this.buffer.getChannelData(0).reduce((a, b) => Math.max(a, b), window.loudest);
      start.apply(this, when);
    };
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
      const from = this.currentTime * 1000;
      const note = () => window.stretches.push({ from, to: this.played.end(this.played.length - 1) * 1000 });
      this.addEventListener("pause", note, { once: true });
      return play.call(this);
    };
  });
}

/** Waits in the page. `waitForFunction` cannot, as the page allows no `eval`. */
const once = (page, name, least) =>
  page.evaluate(
    async ([name, least]) => {
      while ((window[name].length ?? window[name]) < least) await new Promise((resolve) => setTimeout(resolve, 50));
      return window[name];
    },
    [name, least],
  );

test("a call answered with the microphone is booked, and a click on a field plays its words", () =>
  visit(rig, async (page, open) => {
    await tapSpeakers(page);
    await open("practice");
    await press(page, "Answer with the microphone");
    const verdict = verdictOf(page);
    await verdict.locator("[data-field=time]").getByText("Proposed").waitFor();
    assert((await once(page, "loudest", 0)) > 0.05, "the agent was heard");
    await verdict.getByText("Done", { exact: true }).waitFor();

    const { result, route } = await callOf(page);
    assert.deepEqual([route, result.fields.time, result.fields.partySize], ["practice", "19:00", 2]);
    const { audio } = result.evidence.findLast(({ field, verified }) => field === "confirmed" && verified);
    await verdict.getByRole("button", { name: "Confirmed Yes" }).click();
    const [{ from, to }] = await once(page, "stretches", 1);
    assert(
      audio.startMs - 500 < from && from <= audio.startMs && audio.endMs <= to,
      JSON.stringify({ audio, from, to }),
    );
    assert.match(await page.locator(".turn[aria-current]").innerText(), /booked/);
    await verdict.getByText("Done", { exact: true }).waitFor();
    await page
      .getByRole("img", { name: /Replied in \d.* budget of 650\sms/ })
      .first()
      .waitFor();

    await open("latency");
    await page.getByRole("img", { name: /replies began within 650\sms/ }).waitFor();
  }));

test("typed words settle fields as they come, a retraction opens them, and markup stays text", () =>
  visit(rig, async (page, open) => {
    await open("practice");
    await page.getByLabel("Reference").check();
    await press(page, "Answer by typing");
    const say = async (words, agentTurns) => {
      await page
        .locator(".turn.caller")
        .nth(agentTurns - 1)
        .waitFor();
      await page.getByLabel("Your words").fill(words);
      await page.getByLabel("Your words").press("Enter");
    };
    const confirmed = verdictOf(page).locator("[data-field=confirmed]");
    await say("You're booked for two tomorrow at 7 pm.", 1);
    await confirmed.getByText("Yes", { exact: true }).waitFor();
    const retraction = `Sorry, I have to cancel that. <img src=x onerror="alert(1)">`;
    await say(retraction, 2);
    await confirmed.getByText("took it back").waitFor();
    await press(page, "Hang up");
    await verdictOf(page).getByText("Not done").waitFor();
    assert.equal(await page.locator(".turn.callee .words").last().textContent(), retraction);
    assert.equal(await page.locator("main img").count(), 0);
    assert.equal((await callOf(page)).endReason, "callee_hangup");
  }));

test("a scenario is heard while it is watched, and can be hung up", () =>
  visit(rig, async (page, open) => {
    await tapSpeakers(page);
    await open("practice");
    await press(page.getByRole("article", { name: "A table for two" }), "Watch");
    await page.locator(".turn.callee").first().waitFor();
    await once(page, "loudest", 0.05);
    await press(page, "Hang up");
    await page.locator(".heading .badge", { hasText: "Cancelled" }).waitFor();
    await page.getByRole("link", { name: "Call again" }).click();
    await heading(page, "New call");
    assert.equal(await page.getByLabel("Number", { exact: true }).inputValue(), "sim:restaurant-reservation-en");
  }));
