// Ranks a position's moves by the solver's values, and says why in a sentence.
import { writePosition } from "./positions.js";
import { DICE, FIRST_SCORE, OPEN } from "./rules.js";

/** @typedef {import("./rules.js").Situation} Situation */
/** @typedef {import("./robot.js").Player} Player */
/** @typedef {import("./index.js").Why} Why */

/**
 * The legal moves, best first.
 * @param {Player} player
 * @param {Situation} situation
 */
export function ranked({ rules, solver }, situation) {
  const actions = rules.legalActions(situation);
  const totals = solver.totals(situation, actions);
  const most = Math.max(...totals);
  return actions
    .map((action, index) => ({ action, move: rules.move(situation.dice, action), expected_total: totals[index], cost: most - totals[index] }))
    .sort((a, b) => Math.round(a.cost * 1e9) - Math.round(b.cost * 1e9));
}

/**
 * @param {Player} player
 * @param {Situation} situation
 * @param {number} action
 * @returns {Why}
 */
function whyOf({ rules, solver, bonusChances }, situation, action) {
  const boxes = rules.boxes.map((box) => ({ box, chance: 0, with_points: 0 }));
  let [points, bonus] = [0, 0];
  solver.endings(situation, action).forEach((chance, outcome) => {
    const end = chance && rules.follow(situation.card, outcome);
    if (!end) return;
    boxes[end.box].chance += chance;
    boxes[end.box].with_points += end.gain ? chance : 0;
    points += chance * end.gain;
    bonus += chance * bonusChances.at(end.state);
  });
  /** @param {number} chance */
  const rounded = (chance) => Math.round(chance * 1e9) / 1e9;
  return {
    boxes: boxes
      .filter(({ chance }) => chance)
      .map(({ box, chance, with_points }) => ({ box, chance: rounded(chance), with_points: rounded(with_points) }))
      .sort((a, b) => b.chance - a.chance),
    points,
    upper_bonus: Math.min(bonus, 1),
  };
}

/**
 * Whether the upper bonus is yet to be earned, and still can be.
 * @param {import("./data.js").RulesData} rules
 * @param {import("./rules.js").Card} card
 */
function isBonusOpen({ upperFaces, upperGoal, upperBonus }, card) {
  const most = upperFaces.reduce((sum, face, box) => sum + (card.points[box] === OPEN ? DICE * face : 0), card.upper);
  return upperBonus > 0 && card.upper < upperGoal && upperGoal <= most;
}

/**
 * As coaching/reasons.py puts it.
 * @param {Player} player
 * @param {Situation} situation
 * @param {number} action
 * @param {Why} why
 * @param {string} language
 */
function reasonOf({ rules, data }, situation, action, why, language) {
  const { sentences, boxes, digits } = data.words[language];
  /** @type {(key: string, values?: Record<string, unknown>) => string} */
  const say = (key, values = {}) => sentences[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
  /** @param {string | number} english */
  const number = (english) => [...String(english)].map((sign) => digits[sign] ?? sign).join("");
  /** @param {number} chance */
  const percent = (chance) => {
    if (chance < 0.01) return say("under", { chance: number("1%") });
    return chance > 0.99 && chance <= 1 - 1e-6 ? say("over", { chance: number("99%") }) : number(`${Math.round(100 * chance)}%`);
  };
  const offer = action >= FIRST_SCORE && rules.offer(situation, action - FIRST_SCORE);
  const scoring = why.boxes.filter((each) => each.with_points).sort((a, b) => b.with_points - a.with_points);
  let text = say("only_zero");
  if (offer) {
    const bonus = offer.gain - offer.points;
    text = say(bonus ? "with_bonus" : "score", { points: number(offer.points), box: boxes[offer.box], bonus: number(bonus) });
  } else if (scoring.length) {
    const shares = scoring
      .filter((each, place) => place === 0 || (place === 1 && each.with_points >= data.leastShare))
      .map((each) => say("share", { box: boxes[rules.boxes.indexOf(each.box)], chance: percent(each.with_points) }));
    const zero = scoring.reduce((left, each) => left - each.with_points, 1);
    text = say("keep", { points: number(why.points.toFixed(1)), boxes: shares.join(say("or")) });
    if (zero >= data.leastShare) text += say("zero", { chance: percent(zero) });
  }
  const earnsBonus = offer && rules.scored(situation, offer.box)?.upperBonus;
  if (isBonusOpen(rules.data, situation.card) && !earnsBonus) {
    text += say(why.upper_bonus ? "upper_bonus" : "no_upper_bonus", { chance: percent(why.upper_bonus) });
  }
  return text + say("end");
}

/**
 * @param {Player} player
 * @param {Situation} situation
 * @param {readonly string[]} languages
 * @returns {import("./index.js").Hint}
 */
export function hintOf(player, situation, languages) {
  const moves = ranked(player, situation).map(({ action, ...entry }, place) => {
    const why = whyOf(player, situation, action);
    const reason = Object.fromEntries(languages.map((language) => [language, reasonOf(player, situation, action, why, language)]));
    return { ...entry, play: place === 0, why, ...(languages.length && { reason }) };
  });
  return { position: writePosition(player.rules, situation), moves };
}
