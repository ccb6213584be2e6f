// The page in Node.js: its real store, backends and screens, with a clock that only a test moves.
import { openApp } from "../../../agents/yatzy_agents/practice/static/app.js";
import { pageOf } from "../../../agents/yatzy_agents/practice/static/screens/page.js";
import { go } from "../../../agents/yatzy_agents/practice/static/state/visits.js";

/** @import { Browser } from "../../../agents/yatzy_agents/practice/static/backends/types.js" */
/** @import { Node } from "../../../agents/yatzy_agents/practice/static/parts/elements.js" */
/** @import { Site, Tab as Facts } from "../../../agents/yatzy_agents/practice/static/state/types.js" */

/** Lets all that is ready run. */
export const turn = () => new Promise((done) => Object(globalThis).setImmediate(done));

export class Clock {
  /** @type {Set<{ at: number, call: () => void }>} */
  timers = new Set();

  /** @param {number} now */
  constructor(now) {
    this.now = now;
  }

  /** @type {Browser["after"]} */
  after = (milliseconds, call) => {
    const timer = { at: this.now + milliseconds, call };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  };

  /**
   * @param {number} milliseconds
   * @param {() => Promise<unknown>} settle awaited after each timer
   */
  async run(milliseconds, settle) {
    const end = this.now + milliseconds;
    for (;;) {
      const [next] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.now = Math.max(this.now, next.at);
      this.timers.delete(next);
      next.call();
      await settle();
    }
    this.now = end;
  }
}

/** @type {(node: Node | string) => string} */
export const textOf = (node) => (typeof node === "string" ? node : node.children.map(textOf).join(""));

/** @type {(node: Node, found?: Node[]) => Node[]} */
function inside(node, found = []) {
  for (const child of node.children) if (typeof child !== "string" && found.push(child)) inside(child, found);
  return found;
}

/**
 * For a tag, `#id`, `.class`, `[name]`, `[name=value]` and `[name^=start]`, in any combination.
 * @type {(selector: string) => (node: Node) => boolean}
 */
function matching(selector) {
  const parts = [...selector.matchAll(/([#.]?)([\w-]+)|\[([\w-]+)(?:(\^?=)(.*?))?\]/g)];
  return ({ tag, props }) => parts.every(([, sign, word, name, operator, value]) => {
    if (word) return sign === "#" ? props.id === word : sign ? String(props.class).split(" ").includes(word) : tag === word;
    return operator === "=" ? String(props[name]) === value : operator ? String(props[name]).startsWith(value) : Boolean(props[name]);
  });
}

export class Tab {
  /** @type {unknown[]} Script errors, missing words, and values that were never meant to be shown. */
  problems = [];
  /** @type {unknown[]} */
  downloads = [];
  timesPersisted = 0;
  life = new AbortController();

  /**
   * @param {Site} site
   * @param {Partial<Facts> & { id: string, url: string }} facts
   * @param {{ clock: Clock, folder: string, storage: Browser["storage"], fetch: (path: string, init: RequestInit) => Promise<Response> }} world
   * @param {{ hash: string, from: string, language: string | null }} address
   */
  constructor(site, facts, { clock, folder, storage, fetch }, address) {
    const { signal } = this.life;
    /** @type {Browser} */
    const browser = {
      folder,
      carried: [],
      storage: () => (signal.aborted ? Object(null) : storage()),
      fetch: (path, init = {}) => (signal.aborted ? new Promise(() => {}) : fetch(String(path), { ...init, signal: either(signal, init.signal) })),
      now: () => clock.now,
      after: (milliseconds, call) => clock.after(milliseconds, () => signal.aborted || call()),
      carry() {},
      persist: () => this.timesPersisted++,
      download: (_, data) => this.downloads.push(data),
      postToParent() {},
      copy: async () => true,
      share() {},
    };
    const languages = Object.fromEntries(Object.entries(site.languages).map(([tag, each]) => [tag, { ...each, words: this.watched(each.words) }]));
    const tab = { languages: ["en"], isHidden: false, isEmbedded: false, canShare: false, forgets: false, ...facts };
    this.app = openApp({ ...site, languages }, tab, browser, address);
    this.state = this.app.store.state;
    this.page = pageOf(this.state, this.app.act);
    this.app.store.subscribe(() => {
      try {
        this.page = pageOf(this.state, this.app.act);
        const text = textOf(this.page.body);
        if (/undefined|NaN|null|false|\[object|[{}]/.test(text)) this.problems.push(text);
      } catch (error) {
        this.problems.push(Object(error).stack);
      }
    });
  }

  /** @param {Record<string, string>} words */
  watched(words) {
    return new Proxy(words, {
      get: (_, key) => {
        if (!(key in words || /^(error|against)\./.test(String(key)))) this.problems.push(`no words for ${String(key)}`);
        return words[String(key)];
      },
    });
  }

  /**
   * Spaces separate descendants, and commas alternatives.
   * @param {string} selectors
   */
  find(selectors) {
    const found = selectors.split(", ").flatMap((selector) =>
      selector.split(" ").reduce((nodes, part) => nodes.flatMap((node) => inside(node)).filter(matching(part)), [this.page.body]));
    return [...new Set(found)];
  }

  /**
   * As a tap does, or for a field as its new `value` does.
   * @param {Node} node
   * @param {unknown} [value]
   */
  press(node, value) {
    const { href, onclick, onchange, oninput, disabled, checked } = node.props;
    const form = this.find("form").find((each) => node.tag === "button" && each.children.includes(node));
    if (disabled || (this.state.visit.dialog && !this.find("dialog").some((each) => inside(each).includes(node)))) throw new Error(`${node.props.id ?? href} cannot be pressed`);
    const handler = onclick ?? onchange ?? oninput ?? form?.props.onsubmit;
    const done = typeof handler === "function" && handler(value ?? !checked);
    if (href) this.go(String(href));
    return done;
  }

  /** @param {string} hash */
  go(hash) {
    this.app.store.change(go, hash);
  }

  async close() {
    this.app.onClose();
    await turn();
    this.life.abort();
  }
}

/** @type {(one: AbortSignal, other?: AbortSignal | null) => AbortSignal} */
function either(one, other) {
  const both = new AbortController();
  for (const signal of [one, other]) signal?.addEventListener("abort", () => both.abort());
  return both.signal;
}
