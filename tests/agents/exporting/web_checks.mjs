// Runs an exported package on Python's test vectors. `folder` is its address, with a last slash.

/** @typedef {typeof import("../../../agents/yatzy_agents/web_robot/index.js")} Index */
/** @typedef {import("../../../agents/yatzy_agents/web_robot/index.js").Position} Position */

/** @param {string} folder */
const robotIn = async (folder) => /** @type {Index} */ (await import(`${folder}index.js`)).loadRobot();

/** @param {string} folder */
async function playerIn(folder) {
  /** @type {typeof import("../../../agents/yatzy_agents/web_robot/robot.js")} */
  const { playerFrom } = await import(`${folder}robot.js`);
  return playerFrom((await import(`${folder}data.js`)).default);
}

/**
 * @param {readonly string[]} boxes
 * @param {number[]} row a solo one
 * @returns {Position}
 */
function positionOf(boxes, row) {
  const card = Object.fromEntries([...boxes, "yatzy_bonuses"].map((box, place) => [box, row[6 + place] < 0 ? null : row[6 + place]]));
  return { dice: row.slice(0, 5), rolls_left: row[5], card };
}

/**
 * For each row, the legal actions as bits, and then each box's points and gain, or 0 if illegal.
 * @param {string} folder
 * @param {number[][]} rows
 */
export async function offers(folder, rows) {
  /** @type {typeof import("../../../agents/yatzy_agents/web_robot/positions.js")} */
  const { readPosition } = await import(`${folder}positions.js`);
  const { rules } = await playerIn(folder);
  return rows.map((row) => {
    const situation = readPosition(rules, positionOf(rules.boxes, row));
    const found = rules.boxes.map((_, box) => rules.offer(situation, box) ?? { points: 0, gain: 0 });
    const legal = rules.legalActions(situation).reduce((bits, action) => bits + 2 ** action, 0);
    return [legal, ...found.map(({ points }) => points), ...found.map(({ gain }) => gain)];
  });
}

/**
 * The action of each row's move at full strength.
 * @param {string} folder
 * @param {number[][]} rows
 */
export async function actions(folder, rows) {
  const robot = await robotIn(folder);
  return rows.map((row) => {
    const { move, hold = [] } = robot.move(positionOf(robot.boxes, row));
    return move.score ? 31 + robot.boxes.indexOf(move.score) : hold.reduce((bits, place) => bits + 2 ** place, 0);
  });
}

/**
 * Each call's answer, or its error.
 * @param {string} folder
 * @param {["move" | "hint", Position, object][]} calls
 */
export async function answers(folder, calls) {
  const robot = await robotIn(folder);
  return calls.map(([method, position, options]) => {
    try {
      return robot[method](position, options);
    } catch (error) {
      return String(error);
    }
  });
}

/**
 * Plays solo games, and gives each one's total with the luck taken out: the optimum, less what
 * its moves cost. Every strength gets the same dice and seeds.
 * @param {string} folder
 * @param {{ strengths: number[], games: number, seed: number }} asked
 */
export async function adjustedTotals(folder, { strengths, games, seed }) {
  /** @type {typeof import("../../../agents/yatzy_agents/web_robot/robot.js")} */
  const { choose, placeOf } = await import(`${folder}robot.js`);
  const player = await playerIn(folder);
  const { rules, solver } = player;
  return strengths.map((strength) => {
    let state = seed;
    const next = () => {
      state = (state * 48271) % 2147483647; // Park and Miller's generator
      return state;
    };
    return Array.from({ length: games }, () => {
      let [card, rollsLeft, kept] = [rules.emptyCard, 2, /** @type {number[]} */ ([])];
      let total = solver.values.at(card.state);
      while (card.points.includes(-1)) {
        const situation = rules.situation([0, 1, 2, 3, 4].map((slot) => kept[slot] ?? 1 + Math.floor((6 * next()) / 2147483647)), rollsLeft, card);
        const action = choose(player, situation, placeOf(player, { strength }), next());
        const [played, ...all] = solver.totals(situation, [action, ...rules.legalActions(situation)]);
        total -= Math.max(...all) - played;
        const scored = action >= 31 && rules.scored(situation, action - 31);
        [card, rollsLeft, kept] = [scored || card, scored ? 2 : rollsLeft - 1, rules.move(situation.dice, action).keep ?? []];
      }
      return total;
    });
  });
}
