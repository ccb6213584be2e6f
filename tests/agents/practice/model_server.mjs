// A small server for the property test. Its games follow the real rules, and it answers as the real one does.
import { DeviceGame } from "../../../agents/yatzy_agents/practice/static/backends/device_game.js";
import { reviewOf } from "../../../agents/yatzy_agents/practice/static/backends/device_advice.js";
import { rollDice } from "../../../agents/yatzy_agents/practice/static/backends/random.js";

/** @import { Player } from "../../../agents/yatzy_agents/practice/static/backends/device_game.js" */
/** @import { Copy, Game, Move, Offer } from "../../../agents/yatzy_agents/practice/static/state/types.js" */
/** @typedef {{ copy: Copy, isRoom: boolean, presence: Game["presence"], offer: Offer | null, rematch: string | null }} Stored */
/**
 * @typedef {{ games: { id: string, known?: number, presence?: string }[], wait?: number, revision: number,
 *   move: Move, number: number }} Body
 */

export class ModelServer {
  /** @type {Record<string, Stored>} */
  games = {};

  /**
   * @param {Player} player
   * @param {<Item>(items: Item[]) => Item} pick
   */
  constructor(player, pick) {
    this.player = player;
    this.pick = pick;
  }

  /** @param {boolean} isRoom */
  add(isRoom) {
    const id = `game${Object.keys(this.games).length}`;
    const copy = { level: "easy", strength: null, names: ["", "Sara"], revision: 1, steps: [], advised: {}, dice: rollDice(5).sort(), takeBacks: 0, ending: null };
    this.games[id] = { copy, isRoom, presence: "here", offer: null, rematch: null };
    return id;
  }

  /** @param {string} id */
  game(id) {
    return new DeviceGame(this.player, id, this.games[id].copy);
  }

  /**
   * @param {string} id
   * @returns {Game}
   */
  view(id) {
    const [{ copy: { steps, advised }, isRoom, presence, offer, rematch }, view] = [this.games[id], this.game(id).view()];
    if (!isRoom) return { ...view, transcript: { steps, advised } };
    const isLive = view.status === "playing";
    return { ...view, level: null, offer, rematch, presence: isLive ? presence : null, move_by: isLive ? 2e9 + view.revision : null, offers: view.turn ? {} : view.offers };
  }

  /**
   * Makes a move, by default any, and then the robot's turn.
   * @type {(id: string, move?: Move) => void}
   */
  play(id, move) {
    const [game, { rules }] = [this.game(id), this.player];
    const legal = () => rules.legalActions(game.situation());
    game.play(legal().find((each) => JSON.stringify(rules.move(game.copy.dice, each)) === JSON.stringify(move)) ?? this.pick(legal()));
    while (game.turn === 1 && !this.games[id].isRoom) game.play(this.pick(legal()));
    game.copy.revision++;
  }

  /**
   * @param {string} id
   * @param {number} seat
   * @param {string} action
   * @returns {boolean} whether it was allowed
   */
  answerOffer(id, seat, action) {
    const stored = this.games[id];
    const { offer } = stored;
    if (!this.game(id).isOver || stored.rematch) return false;
    if (offer?.state !== "open") {
      if (action !== "offer") return false;
      stored.offer = { number: (offer?.number ?? 0) + 1, by: seat, state: "open" };
    } else {
      if ((offer.by === seat) !== (action === "withdraw")) return false;
      stored.offer = { ...offer, state: action === "withdraw" ? "withdrawn" : action === "decline" ? "declined" : "accepted" };
      if (stored.offer.state === "accepted") stored.rematch = this.add(true);
    }
    stored.copy.revision++;
    return true;
  }

  /**
   * The status and the body, or nothing while the request is to be held.
   * @type {(path: string, body: Body, mayWait: boolean) => [number, unknown] | undefined}
   */
  answer(path, body, mayWait) {
    const [, route, id, action = ""] = path.match(/v1\/(\w+)\/?(\w*)\/?([\w-]+)?/) ?? [];
    if (route === "changes") {
      const views = body.games.filter((each) => this.games[each.id]).map((each) => ({ each, view: this.view(each.id) }));
      const games = views.filter(({ each, view }) => each.known !== view.revision || (each.presence && each.presence !== view.presence));
      return !games.length && body.wait && mayWait ? undefined : [200, { games: games.map(({ view }) => ({ ...view, transcript: undefined })), now: 1e9 }];
    }
    if (route === "summaries") {
      const summary = (/** @type {Game} */ { cards, transcript: _, ...view }) => ({ ...view, totals: cards.map(({ total }) => total) });
      return [200, { games: body.games.map((each) => summary(this.view(each.id))) }];
    }
    const game = this.game(id);
    if (action === "review") return [200, reviewOf(game)];
    if (action === "record") return [200, game.record()];
    if (action === "moves") {
      if (game.isOver || game.turn || body.revision !== game.copy.revision) return [409, { code: "stale" }];
      this.play(id, body.move);
    } else if (["resign", "cancel"].includes(action)) {
      if (!game.isOver) Object.assign(game.copy, { ending: "resigned", revision: game.copy.revision + 1 });
    } else if (action && !(this.games[id].isRoom && this.answerOffer(id, 0, action))) {
      return [409, { code: "stale" }];
    }
    return [200, this.view(id)];
  }
}
