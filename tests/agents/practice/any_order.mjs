// Delivers requests, replies, changes, outages and other tabs' writes in a seeded random order. Once
// all is quiet, every tab must have each game as the backend that owns it has it.
import { openDevice } from "../../../agents/yatzy_agents/practice/static/backends/device.js";
import { DeviceGame } from "../../../agents/yatzy_agents/practice/static/backends/device_game.js";
import { allGames, read } from "../../../agents/yatzy_agents/practice/static/state/saved.js";
import { createStore } from "../../../agents/yatzy_agents/practice/static/state/store.js";
import { playerFrom } from "../../../agents/yatzy_agents/web_robot/robot.js";
import { releaseAt } from "./device_checks.mjs";
import { ModelServer } from "./model_server.mjs";
import { Clock, Tab, turn } from "./tab.mjs";

/** @import { Player } from "../../../agents/yatzy_agents/practice/static/backends/device_game.js" */
/** @import { Site } from "../../../agents/yatzy_agents/practice/static/state/types.js" */
/**
 * Once it has an `answer`, it is on its way back.
 * @typedef {{ path: string, body: string, sent: number, answer?: [number, string], done: (response: Response) => void, fail: () => void }} Request
 */

const TABS = 3;
const BUTTONS = ".buttons button, .offer, #next-game button, dialog button, #on-device";
/** The model has no route for these, though in a room it has one for "again". */
const NEVER = ["moveSeat", "hint", "takeBack", "again"];

/** @param {number} seed */
function randomFrom(seed) {
  let value = Math.imul(seed + 1, 2654435761) >>> 0;
  return () => {
    value = (Math.imul(value, 1664525) + 1013904223) >>> 0;
    return value / 2 ** 32;
  };
}

/** A tab's storage shows its own writes at once, and the other tabs' only as it hears of them, in their order. */
class Storage {
  /** @param {{ key: string, value: string | null, by: Storage | null }[]} log */
  constructor(log) {
    this.log = log;
    this.heard = log.length;
  }

  get keys() {
    return [...new Set(this.log.map(({ key }) => key))].filter((key) => this.getItem(key) !== null);
  }

  get length() {
    this.listed = this.keys;
    return this.listed.length;
  }

  key = (/** @type {number} */ place) => this.listed?.[place] ?? null;
  getItem = (/** @type {string} */ key) => this.log.findLast((each, place) => each.key === key && (place < this.heard || each.by === this))?.value ?? null;
  setItem = (/** @type {string} */ key, /** @type {string | null} */ value) => void this.log.push({ key, value, by: this });
  removeItem = (/** @type {string} */ key) => this.setItem(key, null);
}

class World {
  clock = new Clock(1e12);
  /** @type {Storage["log"]} */
  log = [];
  /** @type {Set<Request>} */
  requests = new Set();
  /** @type {{ tab: Tab, storage: Storage }[]} */
  tabs = [];
  /** @type {Record<string, number>} */
  counts = {};
  /** @type {unknown[]} */
  problems = [];
  isDown = false;
  /** @type {{ id: string, text: string } | undefined} */
  backup;
  wasRestored = false;

  /**
   * @param {{ site: Site, robot: Uint8Array, player: Player }} release
   * @param {() => number} random
   */
  constructor(release, random) {
    this.release = release;
    this.random = random;
    this.server = new ModelServer(release.player, this.pick);
    for (const id of [true, true, false, false].map((isRoom) => this.server.add(isRoom))) {
      const entry = { id, began: this.clock.now, token: "token", level: this.server.view(id).level };
      this.log.push({ key: `yatzy.v1.game.${id}`, value: JSON.stringify(entry), by: null });
    }
    for (let place = 0; place < TABS; place++) this.open(place, `#game/game${place}`);
  }

  /** @type {<Item>(items: Item[]) => Item} */
  pick = (items) => items[Math.floor(this.random() * items.length)];

  /** @type {(place: number, hash: string) => void} */
  open(place, hash) {
    const storage = new Storage(this.log);
    const world = { clock: this.clock, folder: "", storage: () => storage, fetch: this.fetch };
    this.tabs[place] = { storage, tab: new Tab(this.release.site, { id: String(this.random()), url: "/" }, world, { hash, from: "", language: null }) };
  }

  /** @type {(path: string, init: RequestInit) => Promise<Response>} */
  fetch = (path, { body, signal }) =>
    new Promise((done, reject) => {
      const parts = [{ value: this.release.robot }, { done: true }];
      if (path === "robot.json") return done(Object({ status: 200, body: { getReader: () => ({ read: async () => parts.shift() }) } }));
      const request = { path, body: String(body ?? "{}"), sent: this.clock.now, done, fail: () => reject(new TypeError("no connection")) };
      if (this.isDown) return request.fail();
      this.requests.add(request);
      signal?.addEventListener("abort", request.fail); // it may still reach the server
    });

  /**
   * Takes a request to the server, or its reply back.
   * @param {Request} request
   */
  deliver(request) {
    if (request.answer) {
      const [status, text] = request.answer;
      this.requests.delete(request);
      return request.done(Object({ status, ok: status === 200, json: async () => JSON.parse(text) }));
    }
    const answer = this.server.answer(request.path, JSON.parse(request.body), this.clock.now < request.sent + 15_000);
    request.answer = answer && [answer[0], JSON.stringify(answer[1])];
  }

  /** @param {Request} request */
  drop(request) {
    this.requests.delete(request);
    request.fail();
  }

  /** @param {World["tabs"][number]} own */
  hear({ tab, storage }) {
    const write = this.log[storage.heard];
    if (write) storage.heard++;
    if (write && write.by !== storage) tab.app.onStorage(write.key);
  }

  /**
   * Each with its weight.
   * @returns {Record<string, [number, () => unknown]>}
   */
  events() {
    const { server, pick } = this;
    const [place, id, request] = [pick([...this.tabs.keys()]), pick(Object.keys(server.games)), pick([...this.requests])];
    const [own, stored] = [this.tabs[place], server.games[id]];
    const { tab } = own;
    return {
      deliver: [40, () => request && this.deliver(request)],
      drop: [2, () => request && this.drop(request)],
      hear: [25, () => Array.from({ length: pick([1, 2, 30]) }, () => this.hear(own))],
      time: [4, () => this.clock.run(pick([100, 1000, 2500]), turn)],
      outage: [this.isDown ? 2 : 0.4, () => Object.assign(this, { isDown: !this.isDown })],
      press: [16, () => {
        const isRoom = server.games[tab.state.visit.id]?.isRoom;
        const buttons = tab.find(tab.find("dialog").length ? "dialog button" : BUTTONS).filter(({ props }) => !NEVER.includes(String(props.id)) || (props.id === "again" && isRoom));
        const button = pick([...buttons, ...buttons.filter(({ props }) => String(props.class).includes("main")).flatMap((each) => Array(12).fill(each))]);
        if (button && !tab.state.tab.isHidden) tab.press(button);
      }],
      go: [2, () => tab.go(pick(["#history", `#game/${pick(allGames(tab.state)).id}`, `#game/${pick(allGames(tab.state)).id}`]))],
      hide: [tab.state.tab.isHidden ? 3 : 0.5, () => tab.app.onVisibility(!tab.state.tab.isHidden)],
      reload: [0.6, async () => {
        this.problems.push(...tab.problems);
        if (this.random() < 0.7) await tab.close();
        tab.life.abort();
        this.open(place, tab.state.visit.hash);
      }],
      othersMove: [5, () => !server.game(id).isOver && (server.game(id).turn === 1 || this.random() < 0.3) && server.play(id)],
      friendsPresence: [1.5, () => Object.assign(stored, { presence: pick(["here", "away"]) })],
      friendResigns: [0.5, () => stored.isRoom && server.answer(`v1/games/${id}/resign`, Object({}), false)],
      friendsOffer: [3, () => stored.isRoom && server.answerOffer(id, 1, pick(["offer", "decline", "decline", "withdraw"]))],
      backup: [0.3, () => Object.assign(this, { backup: { id, text: JSON.stringify(stored) } })],
      restore: [0.15, () => {
        if (!this.backup || server.game(this.backup.id).isOver) return;
        server.games[this.backup.id] = JSON.parse(this.backup.text);
        this.wasRestored = true;
      }],
    };
  }

  async step() {
    const events = Object.entries(this.events());
    /** @param {number} count */
    const weightOfFirst = (count) => events.slice(0, count).reduce((sum, [, [weight]]) => sum + weight, 0);
    const drawn = this.random() * weightOfFirst(events.length);
    const [name, [, happen]] = events.find((_, place) => weightOfFirst(place + 1) > drawn) ?? events[0];
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    await happen();
    await turn();
  }

  /** Delivers all, in order, until nothing more happens. */
  flush = async () => {
    for (let round = 0; round < 300; round++) {
      await turn();
      const isHeard = this.tabs.every(({ storage }) => storage.heard === this.log.length);
      for (const own of this.tabs) while (own.storage.heard < this.log.length) this.hear(own);
      const back = [...this.requests].filter((request) => request.answer ?? this.deliver(request) ?? request.answer);
      for (const request of back) this.deliver(request);
      if (isHeard && !back.length) return;
    }
    throw new Error("the tabs never come to rest");
  };

  /** @param {string} id */
  truth(id) {
    const stored = new Storage(this.log);
    const [entry, copy] = ["game", "copy"].map((kind) => JSON.parse(String(stored.getItem(`yatzy.v1.${kind}.${id}`))));
    return entry.device ? new DeviceGame(this.release.player, id, copy).view() : this.server.view(id);
  }

  /** @type {(tab: Tab, kind: "game" | "view", id: string, keys: string[]) => void} */
  compare(tab, kind, id, keys) {
    const [own, truth] = [read(tab.state, kind, id), this.truth(id)].map((each) => JSON.stringify(keys.map((key) => Object(each)[key])));
    if (own !== truth) throw new Error(`the ${kind} of ${id} has ${own} for ${keys}, and its backend ${truth}`);
  }

  async check() {
    const LINE = ["revision", "status", "offer", "rematch", "step"];
    const WHOLE = [...LINE, "presence", "move_by", "dice", "cards", "offers"];
    this.isDown = false;
    for (const { tab } of this.tabs) if (tab.state.tab.isHidden) tab.app.onVisibility(false);
    await this.flush();
    await this.clock.run(45_000, this.flush);
    const ids = Object.keys(this.server.games);
    // Rooms need no visit. But a restored room may have come to the same revision by other moves.
    for (const { tab } of this.tabs) {
      if (tab.state.isLost || Object.keys(tab.state.sending).length) throw new Error("a tab is stuck");
      for (const id of ids.filter((each) => this.server.games[each].isRoom)) {
        this.compare(tab, "game", id, this.wasRestored ? ["revision"] : LINE);
        if (!this.wasRestored && this.truth(id).status === "playing") this.compare(tab, "view", id, WHOLE);
      }
    }
    for (const { tab } of this.tabs) {
      for (const id of ids) {
        tab.go(`#game/${id}`);
        await this.flush();
        await this.clock.run(tab.state.visit.scenes.length * 1100, this.flush);
        this.compare(tab, "game", id, LINE);
        this.compare(tab, "view", id, WHOLE);
        const [shown] = tab.state.visit.id === id ? tab.find("#total-other span") : [];
        if (shown && shown.children[0] !== String(this.truth(id).cards[1].total)) throw new Error(`the screen of ${id} is out of date`);
      }
      this.problems.push(...tab.problems);
    }
    if (this.problems.length) throw new Error(String(this.problems[0]));
    this.counts.onDevice = ids.filter((id) => read(this.tabs[0].tab.state, "game", id)?.device).length;
    this.counts.rematches = ids.length - 4;
    this.counts.restored = Number(this.wasRestored);
  }
}

/**
 * Returns how often each event happened, and the first failure with its seed.
 * @param {string} url a server, for the release's data
 * @param {number[]} seeds
 * @param {number} steps
 */
export async function run(url, seeds, steps) {
  const { site, robot } = await releaseAt(url);
  const data = JSON.parse(robot);
  const release = { site, robot: new TextEncoder().encode(robot), player: { ...(await playerFrom(data)), data } };
  // The page unpacks its own robot in real time, so that is over before any order is drawn.
  await openDevice(createStore(site, Object({}), Date.now), async () => data).start({ level: "easy" }, new AbortController().signal);
  /** @type {Record<string, number>} */
  const counts = {};
  for (const seed of seeds) {
    const random = randomFrom(seed);
    Math.random = random;
    Object.assign(crypto, { getRandomValues: (/** @type {Uint8Array} */ bytes) => bytes.map(() => 256 * random()) });
    const world = new World(release, random);
    try {
      for (let step = 0; step < steps; step++) await world.step();
      await world.check();
    } catch (error) {
      return { counts, failure: `seed ${seed}: ${Object(error).stack}` };
    }
    for (const [name, count] of Object.entries(world.counts)) counts[name] = (counts[name] ?? 0) + count;
  }
  return { counts, failure: null };
}
