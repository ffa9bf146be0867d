// The parts that pages are made of.

import { Problem } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../format.js";
import { icon } from "./icons.js";

/**
 * @param {string} title
 * @param {Child | Child[]} [about]
 * @param {...Child} actions
 */
export function heading(title, about, ...actions) {
  const words = h("div", {}, h("h1", { tabindex: -1 }, title), about && h("p", "about", about));
  return h("header", "heading", words, actions.some(Boolean) && h("div", "actions", actions));
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} content
 */
export const card = (title, ...content) => h("section", "card", h("h2", {}, title), ...content);

/** @param {[string, Tone]} badge */
export const badge = ([text, tone]) => h("span", `badge ${tone}`, text);

/**
 * @param {import("./icons.js").Name} picture
 * @param {string} title
 * @param {Child | Child[]} advice
 * @param {...Child} actions
 */
export function empty(picture, title, advice, ...actions) {
  const buttons = actions.length > 0 && h("div", "actions", actions);
  return h("div", "empty", icon(picture), h("p", "title", title), advice && h("p", {}, advice), buttons);
}

/**
 * @param {string[]} columns A column whose name ends in a space holds figures.
 * @param {HTMLTableSectionElement} body
 */
export function table(columns, body) {
  const names = columns.map((name) => h("th", { scope: "col", class: name.endsWith(" ") && "figure" }, name));
  return h("table", {}, h("thead", {}, h("tr", {}, names)), body);
}

/** @param {[string, Child | Child[]][]} facts Those with nothing to say are left out. */
export function facts(facts) {
  const given = facts.filter(([, fact]) => [fact].flat().some(Boolean));
  return h(
    "dl",
    "facts",
    given.flatMap(([name, fact]) => [h("dt", {}, name), h("dd", {}, fact)]),
  );
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Problem && error.status === 0) return "The server did not answer. Check that it is running.";
  return sentence(error instanceof Error ? error.message : String(error));
}

/** A place for the last error. Screen readers announce it. */
export class Alert {
  element = h("div", { class: "notice bad", role: "alert" });

  /** @param {unknown} [error] With none, it is cleared. */
  show = (error) => {
    const isWanted = error && !(error instanceof DOMException && error.name === "AbortError");
    const text = isWanted ? explain(error) : "";
    if (text !== this.element.textContent) fill(this.element, text && [icon("alert"), h("span", {}, text)]);
  };
}

/**
 * @param {Tone} tone
 * @param {...Child} words
 */
export const notice = (tone, ...words) => h("div", `notice ${tone}`, icon("alert"), h("span", {}, words));

/**
 * @param {string} name
 * @param {string} fact
 * @param {string} more
 */
export const stat = (name, fact, more) => h("div", "stat", h("span", {}, name), h("b", {}, fact), h("span", {}, more));

const MARKS = /** @type {const} */ ({ settled: "check", open: "open", broken: "cross" });

/**
 * One item of a checklist. With `onclick`, its first line is a button.
 * @param {{state: keyof typeof MARKS, name: string, value: string, onclick?: () => void}} item
 * @param {...(Child | Child[])} more
 */
export function checked({ state, name, value, onclick }, ...more) {
  const line = [h("span", "state", icon(MARKS[state])), h("span", {}, name), h("b", {}, value)];
  return h("li", `is-${state}`, h(onclick ? "button" : "div", { class: "name", onclick }, line), ...more);
}
