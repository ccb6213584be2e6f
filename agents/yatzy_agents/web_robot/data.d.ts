// What Python writes as data.js. An array of whole numbers is packed as text: see tables.js.
type Packed = string;

export interface TableData {
  perUnit: number;
  weightUnit: number;
  rowSteps: Packed;
  columnSteps: Packed;
  width: number;
  neighbours: Packed;
  weights: Packed;
  errors: Packed;
}

/** For each keep, the rolls that can follow it, with their chances in `unit`s. */
export interface OddsData {
  starts: Packed;
  rolls: Packed;
  chances: Packed;
  unit: number;
}

export interface RulesData {
  name: string | Record<string, unknown>;
  isDefault: boolean;
  boxes: string[];
  /** For each box, the points that it can hold. */
  boxValues: number[][];
  upperFaces: number[];
  upperGoal: number;
  upperBonus: number;
  yatzyBonus: number;
  /** The Yatzy box holds this when five alike earns the bonus. */
  armingPoints: number;
  /** Every set of up to five dice, as digits. The rolls are the last of them. */
  keeps: string[];
  /** [roll, action]: its keep, or -1 if an earlier action keeps the same. */
  actionKeeps: Packed;
  /** [roll, box]: which of the `outcomes` it is to score there. */
  outcomeOf: Packed;
  /** The face of five alike or 0, the box, and its points without a joker and with one. */
  outcomes: [number, number, number, number][];
  /** [face, filled boxes]: 0, or which of the joker's rules is in force. */
  jokerSteps: Packed;
  /** [face, filled boxes]: the open boxes that may not take the roll, as bits. */
  barred: Packed;
}

export interface HabitsData {
  /** [rolls left, roll, habit, box]: strength * codes + action + 1. */
  lures: Packed;
  codes: number;
  /** [roll, box]: 1 where a weaker robot always scores. */
  prized: Packed;
  /** Each level's place on the ladder, or -1 for full strength. */
  levels: Record<string, number>;
  lowest: number;
  highest: number;
  means: number[];
  widths: number[];
  odds: number[][];
}

export interface Words {
  sentences: Record<string, string>;
  boxes: string[];
  digits: Record<string, string>;
}

export interface Data {
  robot: string;
  rules: RulesData;
  solver: TableData;
  bonusChances: TableData;
  odds: OddsData;
  /** Null where the robot plays from the solver's values, or from the true odds. */
  ownValues: TableData | null;
  ownOdds: OddsData | null;
  /** Moves within so many points count as equal. */
  tie: number;
  halvingGap: number;
  habits: HabitsData;
  words: Record<string, Words>;
  leastShare: number;
}

declare const data: Data;
export default data;
