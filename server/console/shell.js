// What surrounds every page: the menu, and the count of drafts that wait for approval.

import { get, signOut } from "./api.js";
import { fill, h } from "./dom.js";
import { poll } from "./time.js";
import { button, linkButton } from "./ui/controls.js";
import { icon } from "./ui/icons.js";

/** @type {[string, string, import("./ui/icons.js").Name][][]} */
const MENU = [
  [
    ["calls", "Calls", "phone"],
    ["upcoming", "Upcoming", "clock"],
    ["practice", "Practice", "microphone"],
    ["check", "Check a call", "page"],
    ["latency", "Latency", "chart"],
  ],
  [
    ["contacts", "Contacts", "person"],
    ["do-not-call", "Do not call", "ban"],
    ["doctor", "Doctor", "pulse"],
  ],
];
const MOST_DRAFTS = 9;

export const brand = () =>
  h("span", "brand", h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }), "Earwitness");

export class Shell {
  #main = h("main", { tabindex: -1 });
  #drafts = h("span", { class: "count", hidden: true });
  #toggle = h(
    "button",
    { class: "button quiet menu", "aria-label": "Menu", onclick: () => this.#unfold() },
    icon("menu"),
  );
  #links = MENU.map((group) =>
    group.map(([name, title, picture]) =>
      h("a", { href: `#/${name}` }, icon(picture), title, name === "upcoming" && this.#drafts),
    ),
  );
  #root = h(
    "div",
    "shell",
    h("button", { class: "button skip", onclick: () => this.#main.focus() }, "Skip to the page"),
    h(
      "header",
      "side",
      h("a", { href: "#/calls" }, brand()),
      linkButton("New call", "#/new", { icon: "plus", kind: "primary" }),
      this.#toggle,
      h(
        "nav",
        { "aria-label": "Pages", onclick: () => this.#unfold(false) },
        this.#links.map((links) => h("div", "group", links)),
        button("Sign out", signOut, { icon: "exit", kind: "quiet" }),
      ),
    ),
    this.#main,
  );

  /**
   * Marks the page that is on its way.
   * @param {string} name
   * @param {AbortSignal} signal
   */
  open(name, signal) {
    if (!this.#root.isConnected) {
      fill(this.#main);
      fill(document.body, this.#root);
    }
    for (const link of this.#links.flat()) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    this.#main.ariaBusy = "true";
    this.#unfold(false);
    const count = () => this.#countDrafts(signal);
    count().catch(() => {});
    poll(10_000, signal, count);
  }

  /**
   * @param {Child[]} content
   * @param {boolean} takesFocus
   */
  show(content, takesFocus) {
    const title = fill(this.#main, content).querySelector("h1");
    this.#main.ariaBusy = null;
    document.title = `${title?.textContent} · Earwitness`;
    if (!takesFocus) return;
    scrollTo(0, 0);
    /** @type {HTMLElement | null} */ (this.#main.querySelector("[data-focus]") ?? title)?.focus({
      preventScroll: true,
    });
  }

  #unfold(isOpen = this.#toggle.ariaExpanded !== "true") {
    this.#toggle.ariaExpanded = String(isOpen);
  }

  /** @param {AbortSignal} signal */
  async #countDrafts(signal) {
    /** @type {Page<Call>} */
    const { items, next } = await get("calls", { status: "draft", limit: MOST_DRAFTS }, signal);
    fill(this.#drafts, `${items.length}${next ? "+" : ""}`, h("span", "unseen", " to approve")).hidden = !items.length;
  }
}
