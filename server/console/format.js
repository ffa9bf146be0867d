// Numbers, times and values as people read them.

/** @param {number} ms */
export function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} ms */
export const millis = (ms) => `${count(ms)}\u00a0ms`;

/** @param {number} usd */
export const dollars = (usd) =>
  usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: 4 });

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/**
 * A moment in the browser's time zone.
 * @param {string | number} time
 * @param {Intl.DateTimeFormatOptions} [more]
 */
export function moment(time, more) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, {
    year,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    ...more,
  });
}

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capital(/[.?!]$/.test(text) ? text : `${text}.`);

/**
 * "Party size" for `partySize`, and "Restaurant reservation" for `restaurant.reservation`.
 * @param {string} name
 */
export function label(name) {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[._-]+/g, " ");
  return capital(words.toLowerCase());
}

/**
 * @param {Json} json
 * @returns {string}
 */
export function value(json) {
  if (typeof json === "boolean") return json ? "Yes" : "No";
  if (Array.isArray(json)) return json.map(value).join(", ");
  return typeof json === "object" ? JSON.stringify(json) : String(json);
}

/**
 * Whether it holds a number that is too long for a browser to keep every digit of.
 * @param {unknown} json
 * @returns {boolean}
 */
export const hasRoundedNumber = (json) =>
  typeof json === "number"
    ? Math.abs(json) > Number.MAX_SAFE_INTEGER
    : json instanceof Object && Object.values(json).some(hasRoundedNumber);
