// A table that the API fills a page at a time, and that keeps its first page up to date.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { poll } from "../time.js";
import { button } from "./controls.js";
import { Alert, table } from "./layout.js";

const PAGE = 25;

/** @template Item */
export class List {
  #alert = new Alert();
  #body = h("tbody");
  #content = h("div");
  #foot = h("div", { class: "more", role: "status" });
  element = h("div", "list", this.#alert.element, this.#content, this.#foot);
  #kind;
  #table;
  #signal;
  #loading = new AbortController();
  /** @type {import("../api.js").Query} */
  #query = {};
  /** Each row by its item's JSON, so that one that has not changed keeps its focus. @type {Map<string, Element>} */
  #rows = new Map();
  /** Whether the rows are those of one request, which is then cheap to repeat. */
  #isOnePage = false;
  #readOn = async () => {};
  #more = button("Show more", () => this.#readOn());

  /**
   * @param {{path: string, columns: string[], row: (item: Item) => Element, empty: () => Child}} kind
   * @param {AbortSignal} signal
   */
  constructor(kind, signal) {
    this.#kind = kind;
    this.#signal = signal;
    this.#table = table(kind.columns, this.#body);
    poll(3000, signal, async () => this.#isOnePage && this.#read([]), this.#alert.show);
  }

  /** @param {import("../api.js").Query} query */
  load(query = this.#query) {
    this.#query = query;
    return this.#restart([]);
  }

  /**
   * Drops any request that is under way, whose answer would replace this one's.
   * @param {Item[]} earlier
   * @param {string} [cursor]
   */
  async #restart(earlier, cursor) {
    this.#loading.abort();
    this.#loading = new AbortController();
    this.#isOnePage = !cursor;
    await this.#read(earlier, cursor).then(() => this.#alert.show(), this.#alert.show);
  }

  /**
   * A search looks at only so many calls in each request, so this goes on until it has some or there are no more.
   * @param {Item[]} earlier
   * @param {string} [cursor]
   */
  async #read(earlier, cursor) {
    const signal = AbortSignal.any([this.#signal, this.#loading.signal]);
    /** @type {Page<Item>} */
    const { items, next } = await get(this.#kind.path, { ...this.#query, limit: PAGE, cursor }, signal);
    const all = [...earlier, ...items];
    this.#show(all, Boolean(next));
    if (next && !items.length) {
      this.#isOnePage = false;
      fill(this.#foot, "Searching older calls…");
      await this.#read(all, next);
    } else {
      this.#readOn = () => this.#restart(all, next ?? undefined);
      if (!next || !this.#foot.contains(this.#more)) fill(this.#foot, next && this.#more);
    }
  }

  /**
   * @param {Item[]} items
   * @param {boolean} hasMore
   */
  #show(items, hasMore) {
    const keyed = items.map((item) => ({ item, key: JSON.stringify(item) }));
    const rows = new Map(keyed.map(({ item, key }) => [key, this.#rows.get(key) ?? this.#kind.row(item)]));
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    let place = this.#body.firstElementChild;
    for (const row of rows.values()) {
      if (row === place) place = row.nextElementSibling;
      else this.#body.insertBefore(row, place);
    }
    this.#rows = rows;
    const content = items.length ? this.#table : !hasMore && this.#kind.empty();
    const isShown = content instanceof Node && content.isEqualNode(this.#content.firstChild);
    if (!isShown) fill(this.#content, content);
  }
}
