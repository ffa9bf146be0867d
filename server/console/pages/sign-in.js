// Signing in. It takes a click, so that a program that only opens the link to preview it does not spend it.

import { signIn } from "../api.js";
import { h } from "../dom.js";
import { refresh } from "../navigation.js";
import { brand } from "../shell.js";
import { form, submit } from "../ui/controls.js";

/** @param {string} [secret] */
export function signInPage(secret) {
  const advice = [
    h(
      "p",
      {},
      secret
        ? "For a new link, run this on the server’s machine:"
        : "Run this on the server’s machine, and open the link that it prints:",
    ),
    h("pre", {}, "earwitness console"),
  ];
  const enter =
    secret &&
    form(
      () => signIn(secret).then(refresh),
      [h("p", {}, "This link works once. It keeps this browser signed in for 7 days.")],
      submit("Sign in"),
    );
  return h(
    "main",
    "sign-in",
    h("div", "card", brand(), h("h1", {}, "Sign in to the console"), enter, h("div", "advice", advice)),
  );
}
