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
 * @param {["move" | "hint" | "apply" | "totals", never, never][]} calls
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
 * Plays games of two seats as a front end would, with no rules of its own. The dice are loaded, so
 * that jokers and bonuses are common. Each step has what the package said of it.
 * @param {string} folder
 * @param {number} games
 */
export async function duels(folder, games) {
  const [robot, next] = [await robotIn(folder), generator(1)];
  return Array.from({ length: games }, (_, game) => {
    const steps = [];
    const cards = [{}, {}];
    for (let seat = 0; !robot.totals(cards[seat]).finished; seat = 1 - seat) {
      for (let keep = /** @type {number[] | undefined} */ ([]), left = 2; keep; left--) {
        const alike = next() % games < game / 2 && 1 + (next() % 6);
        const dice = [...keep, ...Array.from({ length: 5 - keep.length }, () => alike || 1 + (next() % 6))];
        const position = { dice, rolls_left: left, card: cards[seat], opponent: cards[1 - seat] };
        const answer = robot.move(position, { level: seat ? "beginner" : "champion", seed: next() });
        cards[seat] = robot.apply(position, answer.move);
        steps.push({ position, answer, card: cards[seat], totals: robot.totals(cards[seat]) });
        keep = answer.move.keep;
      }
    }
    return steps;
  });
}

/**
 * Park and Miller's.
 * @param {number} state
 */
const generator = (state) => () => {
  state = (state * 48271) % 2147483647;
  return state;
};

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
    const next = generator(seed);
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
