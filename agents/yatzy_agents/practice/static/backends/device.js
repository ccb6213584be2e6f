// The games that this browser plays by itself, with the JavaScript robot.
import { choose, newSeed, placeOf, playerFrom } from "../../../web_robot/robot.js";
import { DICE } from "../../../web_robot/rules.js";
import { isStranded, nearestLevel } from "../state/games.js";
import { learnFromCopy, learnFromDevice, learnLayout, learnOfHint } from "../state/learning.js";
import { rulesOf } from "../state/rules.js";
import { isSame, read, remember } from "../state/saved.js";
import { gradedHint, isWorthAWarning, pastDecision, reviewOf } from "./device_advice.js";
import { DeviceGame } from "./device_game.js";
import { newToken, rollDice } from "./random.js";
import { Refusal } from "./refusals.js";

/** @import { Store } from "../state/store.js" */
/** @import { Player } from "./device_game.js" */
/** @import { Files } from "./files.js" */
/** @import { Backend, TableData } from "./types.js" */

const ID_BYTES = 12;

/** @type {Record<string, ReturnType<typeof playerFrom>>} by the id of their rules */
const unpacked = {};

/**
 * The robot's tables, still packed. By default they are those of the site's rules.
 * @type {(files: Files, otherRules?: string) => Promise<TableData>}
 */
export const robotData = (files, otherRules) =>
  typeof DecompressionStream === "function" ? files(otherRules ? `robot-${otherRules}.json` : "robot.json") : Promise.reject(new Refusal("old_browser"));

/**
 * Refuses an action that was meant for another state of the game, as from another tab.
 * @type {(game: DeviceGame, revision: number) => void}
 */
function requireTurn(game, revision) {
  if (game.isOver || game.copy.revision !== revision) throw new Refusal(game.isOver ? "finished" : "stale");
}

/** @param {DeviceGame} game */
function playRobotsTurn(game) {
  const { player, copy: { level, strength } } = game;
  const { lowest, highest } = player.data.habits;
  const place = placeOf(player, strength ? { strength: Math.min(Math.max(strength, lowest), highest) } : { level });
  while (game.turn === 1) game.play(choose(player, game.situation(), place, newSeed()));
}

/**
 * @param {Store} store
 * @param {Files} files
 * @returns {Backend}
 */
export function openDevice({ state, change }, files) {
  /** @type {(rules: string) => Promise<Player>} */
  async function loadPlayer(rules) {
    const data = await robotData(files, rules === state.site.rules ? "" : rules);
    unpacked[rules] ??= playerFrom(data);
    change(learnLayout, data.table.layout);
    return { ...(await unpacked[rules]), data };
  }

  /**
   * Nothing is awaited between reading a game and saving it, so two actions cannot overlap.
   * @template Result
   * @param {string} id
   * @param {(game: DeviceGame) => Result} work
   */
  async function withGame(id, work) {
    if (isStranded(state, id)) throw new Refusal("other_rules");
    const player = await loadPlayer(rulesOf(state, id));
    const copy = read(state, "copy", id);
    if (!copy || !read(state, "game", id)) throw new Refusal("damaged");
    return work(new DeviceGame(player, id, { ...copy, steps: [...copy.steps] }));
  }

  /** @type {(game: DeviceGame, undone?: string) => undefined} */
  function save(game, undone) {
    Object.assign(game.copy, { revision: game.copy.revision + 1, undone });
    change(learnFromDevice, game.view(), game.copy);
  }

  return {
    async start({ level, strength }, signal) {
      const [player, id] = [await loadPlayer(state.site.rules), newToken(ID_BYTES)];
      if (signal.aborted) throw new Refusal("offline");
      change(remember, id, { device: true });
      save(new DeviceGame(player, id, {
        level: level ?? nearestLevel(state.site, strength),
        strength: strength ?? null,
        names: ["", level ?? `robot@${strength}`],
        revision: 0, steps: [], advised: {}, dice: rollDice(DICE).sort(), takeBacks: 0, ending: null,
      }));
      return id;
    },

    game: (id) => withGame(id, (game) => change(read(state, "game", id)?.device ? learnFromDevice : learnFromCopy, game.view(), game.copy)),

    move: (id, { revision, move, tutor }) =>
      withGame(id, (game) => {
        requireTurn(game, revision);
        const [{ player }, situation] = [game, game.situation()];
        const action = player.rules.legalActions(situation).find((each) => isSame(player.rules.move(situation.dice, each), move));
        if (action === undefined) throw new Refusal("stale");
        if (tutor && isWorthAWarning(player, situation, action)) {
          game.noteAdvice(action);
          change(learnFromDevice, game.view(), game.copy);
          return gradedHint(player, situation);
        }
        game.play(action);
        playRobotsTurn(game);
        return save(game);
      }),

    takeBack: (id, revision) =>
      withGame(id, (game) => {
        requireTurn(game, revision);
        const earlier = game.takenBack();
        save(earlier, game.copy.steps[earlier.copy.steps.length]);
      }),

    end: (id, how) =>
      withGame(id, (game) => {
        if (game.isOver) throw new Refusal("finished");
        if (how !== "resign" && game.decisions.length) throw new Refusal("begun");
        game.copy.ending = how === "resign" ? "resigned" : "cancelled";
        save(game);
      }),

    hint: (id, revision, signal) =>
      withGame(id, (game) => {
        requireTurn(game, revision);
        if (!signal.aborted) change(learnOfHint, id, revision);
        return gradedHint(game.player, game.situation());
      }),

    review: (id) => withGame(id, reviewOf),

    decision: (id, step) =>
      withGame(id, (game) => {
        if (game.decisions[step - 1]?.seat !== 0) throw new Refusal("no_step");
        return pastDecision(game, step - 1);
      }),

    record: (id) => withGame(id, (game) => game.record()),
  };
}
