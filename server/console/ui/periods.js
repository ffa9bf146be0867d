// The stretches of time that a page can be narrowed to.

/** Each one's length in hours, and its name. @type {[string, string][]} */
export const PERIODS = [
  ["1", "Last hour"],
  ["24", "Last 24 hours"],
  ["168", "Last 7 days"],
  ["720", "Last 30 days"],
];

/** @param {string} hours */
export const since = (hours) => hours && new Date(Date.now() - Number(hours) * 3_600_000).toISOString();
