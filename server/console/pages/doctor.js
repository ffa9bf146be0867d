// What `earwitness doctor` finds about this server.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, plural, sentence } from "../format.js";
import { button } from "../ui/controls.js";
import { Alert, checked, heading } from "../ui/layout.js";

const LOOKS = /** @type {const} */ ({
  pass: { state: "settled", value: "Passed" },
  warn: { state: "open", value: "Warning" },
  fail: { state: "broken", value: "Failed" },
});

/**
 * Shows `commands` as code.
 * @param {string} text
 */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {Finding} finding */
function row({ grade, check, finding, fix }) {
  return checked(
    { ...LOOKS[grade], name: capital(check) },
    h("p", "why", withCode(/^http/.test(finding) ? finding : sentence(finding))),
    fix && h("p", "why", h("span", "lead", "Fix: "), withCode(fix)),
  );
}

/** @param {Visit} visit */
export function doctorPage({ signal }) {
  const [summary, findings, alert] = [h("h2", { role: "status" }), h("ul", "fields"), new Alert()];
  async function run() {
    fill(summary, "Checking…");
    fill(findings);
    try {
      /** @type {Page<Finding>} */
      const { items } = await post("doctor", undefined, signal);
      const [failures, warnings] = ["fail", "warn"].map((grade) => items.filter((it) => it.grade === grade).length);
      const troubles = [failures && plural(failures, "failure"), warnings && plural(warnings, "warning")].filter(
        Boolean,
      );
      fill(summary, troubles.join(" and ") || "All is well");
      fill(findings, items.map(row));
      alert.show();
    } catch (error) {
      fill(summary, "The checks did not run");
      alert.show(error);
    }
  }
  run();
  const more = h(
    "p",
    "hint",
    withCode("No phone rings. For a test call, run `earwitness doctor` on the server’s machine."),
  );
  return [
    heading(
      "Doctor",
      "The store, the models, each carrier’s credentials and the public URL.",
      button("Check again", run, { icon: "repeat" }),
    ),
    alert.element,
    h("section", "card", summary, findings),
    more,
  ];
}
