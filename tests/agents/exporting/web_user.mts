// A user's program, which is compiled against the installed package.
import { loadRobot, type Position } from "yatzy-robot";

const robot = await loadRobot();
const position: Position = { dice: [6, 1, 6, 3, 6], rolls_left: 2, card: { ones: 3 } };
const { move, hold } = robot.move(position, { strength: robot.strengths[1], seed: 7 });
const [best] = robot.hint(position, { languages: ["fa"] }).moves;
console.log(`${move.keep} at ${hold}: ${best.reason?.fa}`);
const card = robot.apply(position, { score: "sixes" });
console.log(robot.totals(robot.apply({ ...position, card }, move)).total);

export const misspelt = () =>
  // @ts-expect-error: the types know the levels
  robot.move(position, { level: "Easy" });
