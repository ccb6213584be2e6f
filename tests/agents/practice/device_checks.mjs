// Plays on the device, for comparison with Python.
import { openDevice } from "../../../agents/yatzy_agents/practice/static/backends/device.js";
import { rollDice } from "../../../agents/yatzy_agents/practice/static/backends/random.js";
import { read } from "../../../agents/yatzy_agents/practice/static/state/saved.js";
import { createStore } from "../../../agents/yatzy_agents/practice/static/state/store.js";

/**
 * The site's facts and the robot's tables, as a server gives them.
 * @param {string} url
 */
export async function releaseAt(url) {
  const index = await (await fetch(url)).text();
  const robot = await (await fetch(`${url}/${index.match(/src="(static\/\w+\/)/)?.[1]}robot.json`)).text();
  return { site: JSON.parse(String(index.match(/id="site">(.*?)<\/script>/)?.[1])), robot };
}

/**
 * Each game's record and review. Later games have more hints.
 * @param {string} url
 * @param {number} games
 */
export async function playGames(url, games) {
  const { site, robot } = await releaseAt(url);
  const [store, data] = [createStore(site, Object({}), Date.now), JSON.parse(robot)];
  const [device, { signal }, found] = [openDevice(store, async () => data), new AbortController(), /** @type {unknown[]} */ ([])];
  for (let count = 0; count < games; count++) {
    const id = await device.start({ strength: 120 + count }, signal);
    for (let game = read(store.state, "view", id); game?.status === "playing"; game = read(store.state, "view", id)) {
      const [{ step, revision, dice, offers }, luck] = [game, Math.random()];
      const boxes = Object.keys(offers);
      const move = game.rolls_left && luck < 0.6 ? { keep: dice.slice(0, step % 5) } : { score: boxes[step % boxes.length] };
      if (luck > 1 - count / 150) await device.hint(id, revision, signal);
      const warning = await device.move(id, { step, revision, move, tutor: step % 3 === 0 });
      if (warning) await device.move(id, { step, revision, move: warning.moves[0].move, tutor: false });
    }
    found.push([await device.record(id, signal), await device.review(id, signal)]);
  }
  return found;
}

/**
 * Dice from the secure source, and from one that gives each byte in turn.
 * @param {number} count
 */
export function rolls(count) {
  const secure = rollDice(count);
  let byte = 0;
  Object.assign(crypto, { getRandomValues: (/** @type {Uint8Array} */ bytes) => bytes.fill(byte++) });
  return [secure, rollDice(252 * 6)];
}
