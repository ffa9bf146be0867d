// Moving between pages. The address's fragment names the page, so any proxy prefix works.

import { toSearch } from "./api.js";

/** @param {string} id */
export const callLink = (id) => `#/calls/${encodeURIComponent(id)}`;

/** @param {string} link */
export function go(link) {
  location.hash = link;
}

/** Loads the open page again. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/**
 * Keeps a page's filters in the address, without adding to the history.
 * @param {import("./api.js").Query} query
 */
export function remember(query) {
  const search = toSearch(query);
  history.replaceState(null, "", (location.hash.split("?")[0] || "#/calls") + (search && `?${search}`));
}
