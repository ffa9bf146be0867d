// Shows the page that the address names.

import { hasSession } from "./api.js";
import { fill, h } from "./dom.js";
import { refresh } from "./navigation.js";
import { callPage } from "./pages/call.js";
import { callsPage } from "./pages/calls.js";
import { checkPage } from "./pages/check.js";
import { contactsPage } from "./pages/contacts.js";
import { doNotCallPage } from "./pages/do-not-call.js";
import { doctorPage } from "./pages/doctor.js";
import { latencyPage } from "./pages/latency.js";
import { newCallPage } from "./pages/new-call.js";
import { practicePage } from "./pages/practice.js";
import { signInPage } from "./pages/sign-in.js";
import { upcomingPage } from "./pages/upcoming.js";
import { Shell } from "./shell.js";
import { button, linkButton } from "./ui/controls.js";
import { empty, explain, heading } from "./ui/layout.js";

/** @type {Record<string, (visit: Visit) => Promise<Child[]> | Child[]>} */
const PAGES = {
  calls: (visit) => (visit.id ? callPage(visit) : callsPage(visit)),
  upcoming: upcomingPage,
  new: newCallPage,
  practice: practicePage,
  check: checkPage,
  latency: latencyPage,
  contacts: contactsPage,
  "do-not-call": doNotCallPage,
  doctor: doctorPage,
};

const shell = new Shell();
let leaving = new AbortController();

/** @param {boolean} isNew Whether the person has moved, and so focus should too. */
async function show(isNew) {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const secret = /^#sign-in=(.*)/.exec(location.hash)?.[1];
  // The secret stays out of the history, and out of any address that is shared.
  if (secret !== undefined) history.replaceState(null, "", "#/calls");
  if (secret !== undefined || !hasSession()) {
    document.title = "Sign in · Earwitness";
    fill(document.body, signInPage(secret)).querySelector("button")?.focus();
    return;
  }
  const [path, search] = location.hash.split("?");
  const [, section, id = ""] = path.split("/");
  const name = section || "calls";
  shell.open(name, signal);
  const content = await load(name, { id, query: new URLSearchParams(search), signal });
  if (!signal.aborted) shell.show(content, isNew);
}

/**
 * @param {string} name
 * @param {Visit} visit
 */
async function load(name, visit) {
  const back = linkButton("Go to calls", "#/calls");
  if (!Object.hasOwn(PAGES, name))
    return [heading("No such page"), h("div", "card", empty("search", "Nothing is at this address", "", back))];
  try {
    return await PAGES[name](visit);
  } catch (error) {
    const again = button("Try again", refresh);
    return [heading("This page did not load"), h("div", "card", empty("alert", explain(error), "", again, back))];
  }
}

addEventListener("hashchange", () => show(true));
addEventListener("refresh", () => show(false));
addEventListener("signedout", () => show(false));
// Another tab has signed in or out.
addEventListener("storage", () => show(false));
show(false);
