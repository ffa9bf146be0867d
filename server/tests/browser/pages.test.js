// Signing in, and the pages that hold no call in audio.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { Server, heading, launch, press, verdictOf, visit } from "./rig.js";

const rig = { server: new Server() };
const { server } = rig;
const MARKUP = `<img src=x onerror="alert(1)"><b>bold</b><script>alert(2)</script>`;

before(async () => ([rig.browser] = await Promise.all([launch(), server.start()])));
after(() => Promise.all([rig.browser?.close(), server.stop()]));

test("a link signs in once, by a click, and its secret is in no log or address", async () => {
  const link = server.run(["console"]);
  const stranger = { ...rig, signIn: false, refusals: [401] };
  await visit(stranger, async (preview) => {
    await preview.goto(link);
    await heading(preview, "Sign in to the console");
  });
  await visit({ ...rig, signIn: false }, async (page) => {
    await page.goto(link);
    await press(page, "Sign in");
    await page.getByText("No calls yet").waitFor();
    const [cookie] = await page.context().cookies();
    assert.deepEqual([cookie.httpOnly, cookie.sameSite, cookie.path], [true, "Strict", "/v1"]);
    assert(![page.url(), server.log].some((text) => text.includes(link.split("=")[1]) || text.includes("#sign-in")));
    await page.reload();
    await press(page, "Sign out");
    await heading(page, "Sign in to the console");
    assert.deepEqual(await page.context().cookies(), []);
  });
  await visit(stranger, async (page) => {
    await page.goto(link);
    await press(page, "Sign in");
    await page.getByRole("alert").getByText("has been used").waitFor();
  });
});

test("the list shows calls as they come, and narrows by words and outcome", () =>
  visit(rig, async (page) => {
    await server.playInText("serial-number-en");
    await server.playInText("false-completion-trap-en");
    const [serial, full] = ["Support serial", "Not done"].map((hasText) => page.locator("tr", { hasText }));
    await full.waitFor();
    await page.getByRole("searchbox").fill("rz7k");
    await full.waitFor({ state: "detached" });
    await page.reload();
    await serial.waitFor();
    await page.getByLabel("Outcome").selectOption("Not done");
    await page.getByText("No call matches").waitFor();
  }));

test("the playhead rewinds the verdict, by pointer and by keyboard", async () => {
  const { id } = await server.playInText("restaurant-reservation-en");
  await visit(rig, async (page, open) => {
    await open(`calls/${id}`);
    const [verdict, playhead] = [verdictOf(page), page.getByRole("slider", { name: "Playhead" })];
    await verdict.getByText("Done", { exact: true }).waitFor();
    const { x, y, width } = await playhead.boundingBox();
    await page.mouse.move(x + width - 1, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.4, y + 20, { steps: 8 });
    await page.mouse.up();
    await verdict.locator("[data-field=confirmed].is-open").getByText("To settle it").waitFor();
    await playhead.press("Home");
    await verdict.getByText("4 required fields are open").waitFor();
    assert.equal(await page.locator("mark").count(), 0);
    await playhead.press("End");
    await verdict.getByText("Done", { exact: true }).waitFor();
  });
});

test("markup in a transcript, a contract or a reason stays text", async (t) => {
  const contract = { goal: MARKUP, language: "en", input: { [MARKUP]: MARKUP }, require: { date: true } };
  const { id } = await server.api("calls", { to: "sim:restaurant-reservation-en", contract, draft: true });
  t.after(() => server.api(`calls/${id}/cancel`, {}));
  await server.api("do-not-call", { number: "+12025550199", reason: MARKUP });
  await visit(rig, async (page, open) => {
    const staysText = async () => {
      await page.locator("main").getByText(MARKUP).filter({ visible: true }).first().waitFor();
      assert.equal(await page.locator("main :is(img, script), main b:text-is('bold')").count(), 0);
    };
    for (const [path, title] of [
      [`calls/${id}`, "Review before it dials"],
      ["upcoming", "Upcoming"],
      ["do-not-call", "Do not call"],
    ]) {
      await open(path);
      await heading(page, title);
      await staysText();
    }
    await open("check");
    await page
      .getByRole("textbox", { name: "Transcript" })
      .fill(`Agent: A table, please. ${MARKUP}\nHotel: You're booked.`);
    await press(page, "Check");
    await verdictOf(page).waitFor();
    await staysText();
  });
});

test("a doubtful number shows both readings, and the question that would settle it", () =>
  visit(rig, async (page, open) => {
    const said = (digits) => `Your confirmation number is ${digits}.`;
    const document = {
      contract: { goal: "order", language: "en", require: { reference: true } },
      referenceDate: "2027-03-01",
      connection: "completed",
      utterances: [{ id: "a", source: "callee", text: said("48213"), second: said("48913"), t: 0 }],
    };
    await open("check");
    await page.getByRole("textbox", { name: "Transcript" }).fill(JSON.stringify(document));
    await press(page, "Check");
    const text = await verdictOf(page).locator("[data-field=reference]").innerText();
    assert.match(text, /different numbers\. 48213 or 48913.*First recogniser.*Second recogniser.*To settle it/s);
  }));

test("an uploaded recording is judged, and a file that is none is named", () =>
  visit({ ...rig, refusals: [422] }, async (page, open) => {
    await open("check");
    await press(page, "Recording");
    const file = page.getByLabel("Recording", { exact: true });
    await file.setInputFiles({ name: "call.wav", mimeType: "audio/wav", buffer: Buffer.from("words") });
    await press(page, "Check");
    await page.getByRole("alert").getByText("WAV, FLAC, MP3 or Ogg").waitFor();
    await file.setInputFiles(join(import.meta.dirname, "../server/recordings/call.mp3"));
    await press(page, "Check");
    await verdictOf(page).getByText("Done", { exact: true }).waitFor();
    await page.getByText("The callee is the right channel").waitFor();
    await press(page, "Play");
    await page.getByText("0:01 /").waitFor();
  }));

test("a new call is reviewed before it dials, and can be changed there", () =>
  visit({ ...rig, refusals: [422] }, async (page, open) => {
    await open("new");
    await page.getByLabel("Number", { exact: true }).fill("+12025550143");
    await press(page, "Review the call");
    await page.getByRole("alert").getByText("No carrier is set up").waitFor();
    await page.getByLabel("Number", { exact: true }).fill("sim:restaurant-reservation-en");
    await page.getByLabel("Cost limit").fill("0.25");
    await press(page, "Review the call");
    await heading(page, "Review before it dials");
    assert.match(
      await page.locator(".stats").innerText(),
      /sim:restaurant-reservation-en.*restaurant\.reservation.*\$0\.25/s,
    );

    await page.getByRole("link", { name: "Edit" }).click();
    await page.getByLabel("Dial at").fill("2099-01-05T12:00");
    await press(page, "YAML or JSON");
    await page.getByLabel("The contract").fill("goal: table\nlanguage: en\nrequire: {tiem: true}");
    await press(page, "Review the call");
    await page
      .getByRole("alert")
      .getByText(/Line 3.*did you mean/)
      .waitFor();
    await page.getByLabel("The contract").fill("goal: table\nlanguage: en\nrequire: {time: true}");
    await press(page, "Review the call");
    await heading(page, "Review before it dials");
    const drafts = (await server.api("calls?status=draft")).items;
    assert.deepEqual(
      drafts.map(({ contract, attempts }) => [contract.goal, attempts]),
      [["table", 0]],
    );
    await press(page, "Approve and schedule");
    await press(page, "Cancel the call");
    await page.locator(".heading .badge", { hasText: "Cancelled" }).waitFor();
  }));

test("a double click on the way to the review approves nothing", () =>
  visit(rig, async (page, open) => {
    await open("new?to=sim:restaurant-reservation-en");
    await press(page, "Review the call");
    const approve = page.getByRole("button", { name: "Approve and dial" });
    await approve.click({ trial: true });
    await approve.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await press(page, "Discard");
    assert.equal((await server.api("calls?limit=1")).items[0].status, "draft");
    await press(page.getByRole("dialog"), "Discard");
    await heading(page, "Upcoming");
  }));

test("an edit of a draft that was approved meanwhile makes no second call", async () => {
  const order = { to: "sim:restaurant-reservation-en", draft: true, notBefore: "2099-01-05T12:00:00Z" };
  const { id } = await server.api("calls", order);
  await visit(rig, async (page, open) => {
    await open(`new?from=${id}`);
    await heading(page, "Edit the draft");
    await server.api(`calls/${id}/approve`, {});
    await press(page, "Review the call");
    await page.getByRole("alert").getByText("has been approved").waitFor();
  });
  assert.equal((await server.api("calls?limit=1")).items[0].id, id);
  await server.api(`calls/${id}/cancel`, {});
});

test("every template is a job that the agent can do", async () => {
  const { ANSWERING, TEMPLATES } = await import("../../console/contract/templates.js");
  for (const [name, contract] of [...TEMPLATES, ...ANSWERING]) {
    const { id } = await server.api("calls", { to: "sim:restaurant-reservation-en", contract, draft: true });
    assert.equal((await server.api(`calls/${id}/cancel`, {})).attempts, 0, name);
  }
});

test("a draft is dialled only once it is approved", async () => {
  const { id } = await server.api("calls", { to: "sim:bulk-buy", draft: true });
  await visit(rig, async (page) => {
    await page.getByRole("link", { name: "Upcoming 1 to approve" }).click();
    await heading(page, "Upcoming");
    await page.getByRole("link", { name: "Shop order" }).click();
    await heading(page, "Review before it dials");
    assert.equal((await server.api(`calls/${id}`)).status, "draft");
    await press(page, "Approve and dial");
    await verdictOf(page).getByText("Done", { exact: true }).waitFor();
    await press(page, "Delete");
    await press(page.getByRole("dialog"), "Delete");
    await heading(page, "Calls");
    assert(!(await server.api("calls")).items.some((call) => call.id === id));
  });
});

test("a number goes on the do-not-call list and comes off it", () =>
  visit(rig, async (page, open) => {
    await open("do-not-call");
    await page.getByLabel("Number").fill("+1 (202) 555-0188");
    await page.getByLabel("Number").press("Enter");
    const row = page.locator("tr", { hasText: "+12025550188" });
    await press(row, "Remove");
    await press(page.getByRole("dialog"), "Remove");
    await row.waitFor({ state: "detached" });
  }));

test("on a phone, every page opens from the menu and fits the screen", () =>
  visit({ ...rig, viewport: { width: 360, height: 740 }, refusals: [404] }, async (page, open) => {
    const { id } = await server.playInText("impossible-hotel-en");
    const fits = async (words) => {
      await page.locator("main").getByText(words).first().waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, words);
    };
    for (const [name, words] of [
      ["Upcoming", "Nothing is scheduled"],
      ["Practice", "A hotel that haggles"],
      ["Check a call", "Nothing is stored"],
      ["Latency", "No replies were timed"],
      ["Contacts", "+12025550143"],
      ["Do not call", "Add a number"],
      ["Doctor", "only simulated calls work"],
      ["Calls", "Hotel reservation"],
    ]) {
      await press(page, "Menu");
      await page.getByRole("navigation").getByRole("link", { name }).click();
      await fits(words);
    }
    const { width } = await page.getByRole("link", { name: "Harbor View Hotel" }).boundingBox();
    assert(width > 120, `a call's title is squeezed into ${width} px`);
    for (const [path, words] of [
      ["new", "Nothing is dialled"],
      [`calls/${id}`, "Transcript"],
      ["calls/call_none", "It may have been deleted"],
      ["constructor", "Nothing is at this address"],
    ]) {
      await open(path);
      await fits(words);
    }
  }));
