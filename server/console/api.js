// The way to the server's public API. Addresses are relative, so the console works under a proxy's prefix.

const ROOT = new URL("../v1/", location.href);
/** The half of the session that is not in the cookie. */
const KEY = `earwitness-key ${ROOT.pathname}`;

/** A refusal, or with status 0 a server that did not answer. */
export class Problem extends Error {
  /** @param {{status: number, code: string, detail: string}} problem */
  constructor({ status, code, detail }) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/**
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} request
 */
export async function send(path, request) {
  const headers = { ...request.headers, "Session-Key": localStorage.getItem(KEY) ?? "" };
  // Under the page's own policy of no referrer, some browsers would send `Origin: null`.
  const response = await fetch(new URL(path, ROOT), { ...request, headers, referrerPolicy: "same-origin" }).catch(
    (error) => {
      if (request.signal?.aborted) throw error;
      throw new Problem({ status: 0, code: "unreachable", detail: "the server did not answer" });
    },
  );
  if (response.ok) return response;
  if (response.status === 401 && path !== "sign-in") forgetSession();
  const unexplained = { status: response.status, code: "unknown", detail: `the server answered ${response.status}` };
  throw new Problem({ ...unexplained, ...(await response.json().catch(() => ({}))) });
}

/**
 * @param {string} path
 * @param {Query} query Empty values are left out.
 * @param {AbortSignal} [signal]
 */
export async function get(path, query, signal) {
  const search = toSearch(query);
  return (await send(search ? `${path}?${search}` : path, { signal })).json();
}

/**
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
export async function post(path, body, signal) {
  const content = body instanceof FormData ? body : JSON.stringify(body);
  const text = await (await send(path, { method: "POST", body: content, signal })).text();
  return text ? JSON.parse(text) : undefined;
}

/** @param {string} path */
export const remove = (path) => send(path, { method: "DELETE" });

/** @param {string} id */
export const callPath = (id) => `calls/${encodeURIComponent(id)}`;

/** @param {Query} query */
export function toSearch(query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/**
 * An address for audio, an event stream or a socket, which can have no header.
 * @param {string} path
 */
export const keyedUrl = (path) => new URL(`${path}?key=${localStorage.getItem(KEY)}`, ROOT).href;

export const hasSession = () => localStorage.getItem(KEY) !== null;

/** @param {string} secret */
export async function signIn(secret) {
  localStorage.setItem(KEY, (await post("sign-in", { secret })).key);
}

export async function signOut() {
  await post("sign-out");
  forgetSession();
}

function forgetSession() {
  if (!hasSession()) return;
  localStorage.removeItem(KEY);
  dispatchEvent(new Event("signedout"));
}
