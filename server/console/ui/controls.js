// Buttons, fields and dialogs.

import { h } from "../dom.js";
import { icon } from "./icons.js";
import { Alert, explain } from "./layout.js";

/** @typedef {{icon?: import("./icons.js").Name, kind?: "primary" | "danger" | "quiet"}} Look */

/**
 * Runs `work` unless `control` is already at it, so that a double click does nothing twice.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 * @param {(error: unknown) => unknown} report
 */
async function once(control, work, report) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    report(error);
  } finally {
    control.ariaBusy = null;
  }
}

/**
 * A failure of `work` is shown in a dialog.
 * @param {string} text
 * @param {() => unknown} work
 * @param {Look} [look]
 */
export function button(text, work, look = {}) {
  const element = h(
    "button",
    { type: "button", class: `button ${look.kind ?? ""}` },
    look.icon && icon(look.icon),
    text,
  );
  element.addEventListener("click", (event) => {
    // The second half of a double click may have been meant for what stood here a moment ago.
    if (event.detail < 2) once(element, work, (error) => ask("That did not work", explain(error)));
  });
  return element;
}

/**
 * @param {string} text
 * @param {string} href
 * @param {Look} [look]
 */
export const linkButton = (text, href, look = {}) =>
  h("a", { href, class: `button ${look.kind ?? ""}` }, look.icon && icon(look.icon), text);

/**
 * @param {string} text
 * @param {Look & {value?: string}} [look]
 */
export const submit = (text, look = { kind: "primary" }) =>
  h("button", { class: `button ${look.kind ?? ""}`, value: look.value }, look.icon && icon(look.icon), text);

/**
 * A form that shows its failure above its buttons.
 * @param {(pressed: string) => unknown} work It gets the value of the button that was pressed.
 * @param {Child[]} fields
 * @param {...Child} buttons
 */
export function form(work, fields, ...buttons) {
  const alert = new Alert();
  const element = h("form", {}, fields, alert.element, h("div", "actions", buttons));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    alert.show();
    once(element, () => work(event.submitter?.getAttribute("value") ?? ""), alert.show);
  });
  return element;
}

let hints = 0;

/**
 * @param {string} name
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(name, control, hint) {
  const id = `hint-${++hints}`;
  if (hint) control.setAttribute("aria-describedby", id);
  control.id = `field-${hints}`;
  return h("div", "field", h("label", { for: control.id }, name), control, hint && h("p", { id, class: "hint" }, hint));
}

/**
 * @param {string} name
 * @param {HTMLInputElement} box
 */
export const tick = (name, box) => h("label", "tick", box, name);

/**
 * @param {[string, string][]} options Each one's value and text.
 * @param {string | null} [chosen]
 * @param {import("../dom.js").Attributes} [attributes]
 */
export function select(options, chosen, attributes) {
  return h(
    "select",
    attributes,
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/**
 * Buttons of which one is pressed. `choose` may throw to stay with the last.
 * @param {string} name
 * @param {[string, string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 */
export function segments(name, options, chosen, choose) {
  const press = (/** @type {string} */ value) => {
    buttons.forEach((button, index) => (button.ariaPressed = String(options[index][0] === value)));
  };
  const buttons = options.map(([value, text]) =>
    button(text, async () => {
      await choose(value);
      press(value);
    }),
  );
  press(chosen);
  return h("div", { class: "segments", role: "group", "aria-label": name }, buttons);
}

/**
 * Shows a dialog, and gives whether `action` was chosen. With no action it only informs.
 * @param {string} title
 * @param {string} text
 * @param {string} [action]
 * @returns {Promise<boolean>}
 */
export function ask(title, text, action) {
  const dialog = h("dialog", { "aria-label": title });
  const choices = [
    button(action ? "Cancel" : "Close", () => dialog.close()),
    action && button(action, () => dialog.close("yes"), { kind: "danger" }),
  ];
  dialog.append(h("h2", {}, title), h("p", {}, text), h("div", "actions", choices));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
