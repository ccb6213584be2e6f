export type Level = "beginner" | "easy" | "medium" | "hard" | "champion";
export type Language = "en" | "fa";

/** The filled boxes by name, and `yatzy_bonuses` as a count. An absent or null box is open. */
export type Card = Readonly<Record<string, number | null | undefined>>;

/** What the player to move sees. */
export interface Position {
  /** Five faces in any order, as a list or as text such as "61636". */
  dice: readonly number[] | string;
  /** 2 after the turn's first roll, then 1, then 0. */
  rolls_left: number;
  card?: Card | null;
  /** It is checked, but the robot plays for points whatever it holds. */
  opponent?: Card | null;
  /** If given, they must be the robot's own. */
  rules?: Robot["rules"] | null;
}

export type Move = { keep: number[]; score?: undefined } | { score: string; keep?: undefined };

export interface MoveOptions {
  /** By default "champion". */
  level?: Level | null;
  /** In place of `level`: the robot's mean score in solo games. */
  strength?: number | null;
  /** Makes the move repeatable. Leave it out in real play. */
  seed?: number | null;
}

export interface MoveAnswer {
  move: Move;
  /** With a keep: the places of its dice among those that were given. */
  hold?: number[];
  /** With a score: the points that go in the box, and any bonus that it earns as well. */
  points?: number;
  bonus?: number;
  /** With a score: the two parts of `bonus`, in points. */
  upper_bonus?: number;
  yatzy_bonus?: number;
  /** How close the choice was, from 0 to 1. */
  difficulty: number;
  seed: number;
  /** The SHA-256 of the file from which it was exported, or "optimal". */
  robot: string;
}

/** What a card has earned so far, in points. */
export interface Totals {
  /** The upper section, without its bonus. */
  upper: number;
  upper_bonus: number;
  /** For all its further Yatzys together. */
  yatzy_bonus: number;
  /** With both bonuses. */
  total: number;
  /** Whether every box is filled. */
  finished: boolean;
}

export interface HintOptions {
  languages?: readonly Language[] | null;
}

/** What to expect from a move under optimal solo play. */
export interface Why {
  /** Where the turn may end, the likeliest first. */
  boxes: { box: string; chance: number; with_points: number }[];
  points: number;
  /** The chance of having that bonus at the game's end, to within 0.02. */
  upper_bonus: number;
}

export interface HintedMove {
  move: Move;
  expected_total: number;
  cost: number;
  play: boolean;
  why: Why;
  /** A sentence in each language that was asked for. */
  reason?: Partial<Record<Language, string>>;
}

export interface Hint {
  position: Position;
  /** Every legal move, best first by expected final total. */
  moves: HintedMove[];
}

/** Each method throws a `RangeError` that names any fault in its arguments, and changes none of them. */
export interface Robot {
  /** A rule set's name, or house rules in full. */
  readonly rules: string | Readonly<Record<string, unknown>>;
  readonly boxes: readonly string[];
  /** The lowest and the highest. */
  readonly strengths: readonly [number, number];
  move(position: Position, options?: MoveOptions): MoveAnswer;
  hint(position: Position, options?: HintOptions): Hint;
  /** The mover's card after a legal move. A keep fills no box, so it gives an equal card. */
  apply(position: Position, move: Move): Record<string, number>;
  totals(card: Position["card"]): Totals;
}

/** Loads and unpacks the robot's tables. Every call gives the same robot. If it fails, call it again. */
export function loadRobot(): Promise<Robot>;
