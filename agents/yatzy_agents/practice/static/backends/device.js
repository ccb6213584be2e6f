// The games that this browser plays by itself, with the JavaScript robot.
import { choose, newSeed, placeOf, playerFrom } from "../../../web_robot/robot.js";
import { DICE } from "../../../web_robot/rules.js";
import { Refusal } from "../api.js";
import { dataFile, waitFor } from "../files.js";
import { nearestLevel } from "../site.js";
import { amend, copyOf, keepCopy, newToken } from "../storage.js";
import { gradedHint, isWorthAWarning, pastDecision, reviewOf } from "./device_advice.js";
import { DeviceGame } from "./device_game.js";
import { rollDice } from "./dice.js";

/** @typedef {import("./device_game.js").Player} Player */

const ID_LENGTH = 24;
const robotData = () => /** @type {Promise<import("./types.js").TableData>} */ (dataFile("robot.json"));

/** @type {Promise<Player> | undefined} */
let unpacking;

/** @param {AbortSignal} signal */
function loadPlayer(signal) {
  unpacking ??= robotData().then(async (data) => ({ ...(await playerFrom(data)), data }));
  return waitFor(unpacking, signal);
}

/** @param {string} id */
export const hasCopy = (id) => Boolean(copyOf(id));

/**
 * Works on a game. Nothing is awaited between reading and storing it, so taps cannot overlap.
 * @template T
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(game: DeviceGame) => T} work
 */
async function withGame(id, signal, work) {
  const player = await loadPlayer(signal);
  const copy = copyOf(id);
  if (!copy) throw new Refusal("damaged");
  return work(new DeviceGame(player, id, structuredClone(copy)));
}

/**
 * Refuses an action that was meant for another state of the game, as from another tab.
 * @param {DeviceGame} game
 * @param {number} revision
 */
function requireTurn(game, revision) {
  if (game.isOver || game.copy.revision !== revision) throw new Refusal(game.isOver ? "finished" : "stale");
}

/**
 * Stores a change.
 * @param {DeviceGame} game
 * @param {string} [undone] the step that it took back
 */
function save(game, undone) {
  Object.assign(game.copy, { revision: game.copy.revision + 1, undone });
  keepCopy(game.id, game.copy);
  amend(game.id, { device: true }); // also one from a server that this site lacks
  return game.view();
}

/** @param {DeviceGame} game */
function playRobotsTurn(game) {
  const { player, copy: { level, strength } } = game;
  const { lowest, highest } = player.data.habits;
  const place = placeOf(player, strength ? { strength: Math.min(Math.max(strength, lowest), highest) } : { level });
  while (game.turn === 1) game.play(choose(player, game.situation(), place, newSeed()));
}

/** @type {import("./types.js").Backend} */
const backend = {
  isRemote: false,

  async start({ level, strength }, signal) {
    const player = await loadPlayer(signal);
    const game = new DeviceGame(player, newToken().slice(0, ID_LENGTH), {
      level: level ?? nearestLevel(strength),
      strength: strength ?? null,
      names: ["", level ?? `robot@${strength}`],
      revision: 0, steps: [], advised: {}, dice: rollDice(DICE).sort(), takeBacks: 0, ending: null,
    });
    return { game: save(game) };
  },

  game: (id, signal) => withGame(id, signal, (game) => game.view()),

  move: (id, { revision, move, tutor }, signal) =>
    withGame(id, signal, (game) => {
      requireTurn(game, revision);
      const [{ player }, situation] = [game, game.situation()];
      const action = player.rules.legalActions(situation).find((each) => JSON.stringify(player.rules.move(situation.dice, each)) === JSON.stringify(move));
      if (action === undefined) throw new Refusal("stale");
      if (tutor && isWorthAWarning(player, situation, action)) {
        game.noteAdvice(action);
        keepCopy(id, game.copy);
        return { ...game.view(), warning: gradedHint(player, situation) };
      }
      game.play(action);
      playRobotsTurn(game);
      return save(game);
    }),

  takeBack: (id, revision, signal) =>
    withGame(id, signal, (game) => {
      requireTurn(game, revision);
      const earlier = game.takenBack();
      return save(earlier, game.copy.steps[earlier.copy.steps.length]);
    }),

  end: (id, how, signal) =>
    withGame(id, signal, (game) => {
      if (game.isOver) throw new Refusal("finished");
      if (how !== "resign" && game.decisions.length) throw new Refusal("begun");
      game.copy.ending = how === "resign" ? "resigned" : "cancelled";
      return save(game);
    }),

  hint: (id, revision, signal) =>
    withGame(id, signal, (game) => {
      requireTurn(game, revision);
      game.noteAdvice(null);
      keepCopy(id, game.copy);
      return gradedHint(game.player, game.situation());
    }),

  review: (id, signal) => withGame(id, signal, reviewOf),

  decision: (id, step, signal) =>
    withGame(id, signal, (game) => {
      if (game.decisions[Number(step) - 1]?.seat !== 0) throw new Refusal("no_step");
      return pastDecision(game, Number(step) - 1);
    }),

  record: (id, signal) => withGame(id, signal, (game) => game.record()),
};

export const device = {
  ...backend,
  /** It waits until the robot's tables have arrived, which is never while the link is down. */
  isAvailable: () => robotData().then(() => true, () => false),
};
