// What tests/support/tabs.py can ask of tabs that talk to a real server, over a link that it controls.
import { wordsOf } from "../../../agents/yatzy_agents/practice/static/parts/words.js";
import { needsOf } from "../../../agents/yatzy_agents/practice/static/state/needs.js";
import { Clock, Tab, textOf, turn } from "./tab.mjs";

/**
 * A request that is `failed` or `held` does not reach the server, and one that is `lost` or `swallowed` does.
 * @typedef {{ pattern: string, times: number | null,
 *   fate: "failed" | "lost" | "held" | "swallowed" | { delay: number } | { status: number, json: unknown } }} Route
 */

/** @type {Map<string, Promise<readonly [number, string]>>} A release's files never change. */
const releaseFiles = new Map();

/** @type {(url: URL, init?: RequestInit) => Promise<readonly [number, string]>} */
function download(url, init) {
  const ask = (/** @type {RequestInit | undefined} */ options) => fetch(url, options).then(async (response) => /** @type {const} */ ([response.status, await response.text()]));
  if (!url.pathname.includes("/static/")) return ask(init);
  const file = releaseFiles.get(url.href) ?? ask(undefined);
  releaseFiles.set(url.href, file);
  return file;
}

/** One browser: its storage, its clock, its link, and its tabs. */
class Profile {
  clock = new Clock(Date.now());
  /** @type {Map<string, string>} */
  stored = new Map();
  /** @type {Set<Tab>} */
  tabs = new Set();
  /** @type {Route[]} */
  routes = [];
  /** @type {(() => void)[]} */
  held = [];
  /** @type {[string, number][]} Each path that reached the server, with its status. */
  requests = [];
  /** @type {Set<AbortController>} Those that the server holds. */
  polls = new Set();
  underWay = 0;

  /** @param {() => Tab} own */
  storage(own) {
    const { stored } = this;
    /** @param {string} key */
    const tell = (key) => turn().then(() => [...this.tabs].filter((tab) => tab !== own()).map((tab) => tab.app.onStorage(key)));
    return {
      length: stored.size,
      key: (/** @type {number} */ place) => [...stored.keys()][place],
      getItem: (/** @type {string} */ key) => stored.get(key) ?? null,
      setItem: (/** @type {string} */ key, /** @type {string} */ value) => void (stored.set(key, value) && tell(key)),
      removeItem: (/** @type {string} */ key) => void (stored.delete(key) && tell(key)),
    };
  }

  /** @type {(url: URL, init: RequestInit) => Promise<Response>} */
  async fetch(url, init) {
    const route = this.routes.find(({ pattern, times }) => times !== 0 && new RegExp(pattern).test(url.pathname));
    if (route?.times) route.times--;
    const { fate } = route ?? {};
    const request = new AbortController();
    init.signal?.addEventListener("abort", () => request.abort());
    /** @type {(wait: (done: () => void) => unknown) => Promise<void>} */
    const unlessAborted = (wait) => new Promise((done, fail) => [wait(done), request.signal.addEventListener("abort", fail)]);

    if (fate === "failed") throw new TypeError("no connection");
    if (typeof fate === "object" && "json" in fate) return new Response(JSON.stringify(fate.json), fate);
    if (fate === "held") await unlessAborted((done) => this.held.push(done));
    const isPoll = Boolean(JSON.parse(String(init.body ?? "{}")).wait);
    if (isPoll) this.polls.add(request);
    this.underWay += Number(!isPoll);
    const [status, body] = await download(url, { ...init, signal: request.signal }).finally(() => {
      this.polls.delete(request);
      this.underWay -= Number(!isPoll);
    });
    this.requests.push([url.pathname, status]);
    if (fate === "lost") throw new TypeError("no reply");
    if (fate === "swallowed") await unlessAborted((done) => this.held.push(done));
    if (typeof fate === "object") await unlessAborted((done) => this.clock.after(fate.delay, done));
    return new Response(body, { status });
  }

  /** Waits for all that needs neither time nor another player. */
  async settle() {
    const areFilesKept = this.routes.some(({ pattern, times }) => pattern.includes("json") && (times !== 0 || this.held.length));
    /** @param {Tab} tab */
    const isWorking = ({ state }) => !areFilesKept && needsOf(state).some(({ from }) => from === "device");
    for (let calm = 0; calm < 4; calm++) {
      await turn();
      if (!this.underWay && ![...this.tabs].some(isWorking)) continue;
      await new Promise((done) => setTimeout(done, 1));
      calm = 0;
    }
  }
}

class Remote {
  /**
   * @param {Profile} profile
   * @param {string} url
   * @param {object} facts
   */
  constructor(profile, url, facts) {
    this.profile = profile;
    this.url = url;
    this.facts = facts;
    this.tab = /** @type {Tab} */ (Object(null));
    /** @type {unknown[]} */
    this.earlierProblems = [];
  }

  /** @param {{ hash: string, from: string, language: string | null }} address */
  async open(address) {
    const { profile, url } = this;
    const index = await (await fetch(url)).text();
    const site = JSON.parse(String(index.match(/id="site">(.*?)<\/script>/)?.[1]));
    const world = {
      clock: profile.clock,
      folder: String(index.match(/src="(static\/\w+\/)/)?.[1]),
      storage: () => profile.storage(() => this.tab),
      fetch: (/** @type {string} */ path, /** @type {RequestInit} */ init) => profile.fetch(new URL(path, url), init),
    };
    this.tab = new Tab(site, { id: String(Math.random()), url, ...this.facts }, world, address);
    profile.tabs.add(this.tab);
  }

  /** Returns its problems. */
  async close() {
    if (this.profile.tabs.delete(this.tab)) {
      await this.tab.close();
      this.earlierProblems.push(...this.tab.problems);
    }
    return this.earlierProblems;
  }

  /** @param {string | null} hash */
  async reload(hash) {
    await this.close();
    const { visit } = this.tab.state;
    await this.open({ hash: hash ?? visit.hash, from: hash === null ? visit.from : "", language: null });
  }

  /** @param {string} selector */
  find(selector) {
    return this.tab.find(selector).map((node) => ({ ...node.props, text: textOf(node) }));
  }

  /** @type {(selector: string, value: unknown) => void} */
  press(selector, value) {
    const [node] = this.tab.find(selector);
    if (!node) throw new Error(`no ${selector} at ${this.tab.state.visit.hash}, among: ${textOf(this.tab.page.body)}`);
    this.tab.press(node, value);
  }

  /** @param {string} text */
  loadFile(text) {
    return this.tab.press(this.tab.find("#history-file")[0], new Blob([text]));
  }

  /** @param {string} hash */
  go(hash) {
    this.tab.go(hash);
  }

  /** @param {number} seconds */
  wait(seconds) {
    return this.profile.clock.run(1000 * seconds, () => this.profile.settle());
  }

  /**
   * As if the device had slept.
   * @param {number} seconds
   */
  jump(seconds) {
    this.profile.clock.now += 1000 * seconds;
    return this.wait(0);
  }

  /** @param {Route} route */
  route(route) {
    this.profile.routes.unshift(route);
  }

  /** Lets all that is held or swallowed go on. */
  release() {
    for (const done of this.profile.held.splice(0)) done();
  }

  mendLink() {
    this.profile.routes = [];
  }

  /** The release's own files still arrive, as they do from the service worker. */
  cutLink() {
    this.route({ pattern: "/api/", fate: "failed", times: null });
    for (const poll of this.profile.polls) poll.abort();
    for (const tab of this.profile.tabs) tab.app.onNetworkChange();
  }

  /** @param {Record<string, string | null>} values by their keys, as another tab would store them */
  store(values) {
    const storage = this.profile.storage(() => Object(null));
    for (const [key, value] of Object.entries(values)) {
      if (value === null) storage.removeItem(key);
      else storage.setItem(key, value);
    }
  }

  /** @type {(key: string, values: Record<string, string | number>) => string} */
  say(key, values) {
    return wordsOf(this.tab.state)(key, values);
  }

  /** @param {string} name */
  get(name) {
    const { tab: { page, state, downloads, timesPersisted }, profile: { requests, polls, stored } } = this;
    return Object({ page, title: page.title, hash: state.visit.hash, downloads, timesPersisted, requests, polls: polls.size, stored: Object.fromEntries(stored) })[name];
  }
}

/** @type {Remote[]} */
const remotes = [];

/**
 * Opens a tab, and returns its number.
 * @param {{ url: string, hash: string, language: string | null, facts: object, beside: number | null,
 *   now: number | null, stored: Record<string, string>, routes: Route[] }} asked
 */
export async function open({ url, hash, language, facts, beside, now, stored, routes }) {
  const profile = beside === null ? Object.assign(new Profile(), { stored: new Map(Object.entries(stored)), routes }) : remotes[beside].profile;
  profile.clock.now = now ?? profile.clock.now;
  const remote = new Remote(profile, url, facts);
  await remote.open({ hash, from: "", language });
  await profile.settle();
  return remotes.push(remote) - 1;
}

/** @type {(number: number, method: string, given: unknown[]) => Promise<unknown>} */
export async function call(number, method, given) {
  const remote = remotes[number];
  await remote.profile.settle();
  const result = await Object(remote)[method](...given);
  await remote.profile.settle();
  return result;
}
