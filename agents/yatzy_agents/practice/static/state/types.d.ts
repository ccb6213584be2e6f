// The page's state, and the answers from which it is made. /openapi.json describes the server's own.
import type { Move } from "../../../web_robot/index.js";

export type { Move };

export interface State {
  site: Site;
  tab: Tab;
  /** The device's clock at the last change, in milliseconds. */
  now: number;
  /** All that outlives the tab, by `KIND.ID`. A value is replaced, and never changed. */
  saved: Record<string, unknown>;
  /** The keys of `saved` that are yet to be stored, and those that the browser has refused. */
  dirty: string[];
  unsaved: string[];
  /** Whether the server cannot be reached. */
  isLost: boolean;
  /** It counts the reasons to ask again for what can change: a new screen, a link that is back. */
  look: number;
  /** By the name of what was needed: see needs.js. */
  answers: Record<string, { data?: unknown; code?: string }>;
  /** The player's actions that await their reply, by their game, or else by their name. */
  sending: Record<string, { revision?: number; since: number }>;
  visit: Visit;
  /** The banners that were closed. */
  closed: string[];
}

/** What Python puts in index.html: see practice/page.py. */
export interface Site {
  name: Record<string, string>;
  language: string | null;
  languages: Record<string, Language>;
  /** The addresses of the site's own pictures. */
  logo: string | null;
  robotsPicture: string | null;
  /** By language, if the site gives one. */
  robotsName: Record<string, string | undefined>;
  sound: boolean;
  strength: string | number | null;
  origins: string[];
  hasServer: boolean;
  /** The seconds that a player who is away has for a move. */
  awayAfter: number;
  /** The levels' targets, and the optimum. A weak robot's own means may be lower. */
  means: Record<string, number>;
  robotsMeans: Record<string, number>;
  strengths: [number, number] | null;
  playsToWin: boolean;
  recentGames: number;
  /** The id of its rules, and of the others that the device can play. */
  rules: string;
  otherRules: string[];
  layouts: Record<string, Layout>;
  /** How many exercises each has. */
  lessons: Record<string, number>;
}

export interface Language {
  name: string;
  direction: "ltr" | "rtl";
  /** What it writes for each character of an English number. */
  signs: Record<string, string>;
  zero: string;
  between: string;
  words: Record<string, string>;
}

/** The key of some words, and what fills their blanks: a number, dice, a chance, or more words. */
export interface Sentence {
  key: string;
  values?: Record<string, number | number[] | { chance: number } | Sentence>;
}

/** A rule set as the page draws and explains it: see practice/card_layout.py. */
export interface Layout {
  id: string;
  sections: Section[];
  joker: { rule: Sentence[]; steps: { rule: Sentence[] }[] } | null;
}

export interface Box {
  name: string;
  rule: Sentence[];
  /** The dice that stand for it. A 0 is any die. */
  picture: number[];
  example: number[];
  points: number;
}

/** Its `bonus` is a key of a card. It has a line of its own if it has a `goal`, or else lies `beside` a box. */
export interface Section {
  name: string;
  boxes: Box[];
  bonus: { name: Exclude<keyof Card, "boxes">; goal?: number; beside?: string; rule: Sentence[] } | null;
}

export interface Tab {
  id: string;
  /** The page's address, up to its hash. */
  url: string;
  /** The browser's, most wanted first. */
  languages: readonly string[];
  isHidden: boolean;
  isClosed?: boolean;
  isEmbedded: boolean;
  canShare: boolean;
  /** Whether the browser deletes the storage of a site that is not visited. */
  forgets: boolean;
}

/** One stay at an address. All of it ends with that stay. */
export interface Visit {
  hash: string;
  screen: string;
  id: string;
  part: string;
  from: string;
  since: number;
  /** It counts the entries that were added to the browser's history. A visit that replaces another has the same. */
  entry: number;
  /** Whether the player has just seen its game end. */
  hasJustEnded?: boolean;
  /** Its game as it was last shown, and the other player's steps that are still being shown. */
  watched?: { game: Game; isFresh: boolean };
  scenes: Scene[];
  dialog?: Dialog;
  notice?: { key: string; about?: About };
  /** What came of copying a link, or of loading a file. */
  outcome?: { key: string; values?: Record<string, number> };
  /** A practice game that the player has asked for. */
  starting?: { level: string; strength: number; since: number };
}

/** What must hold of a game for a dialog or a notice to be true. */
export interface About {
  id: string;
  revision?: number;
  status?: Game["status"];
  presence?: Game["presence"];
}

export type Ending = "resign" | "cancel" | "claim";

export type Dialog = { about?: About } & (
  | { kind: "hint" | "takeBack" | "options" | "seat" | "language" }
  | { kind: "tutor"; move: Move; warning: Hint }
  | { kind: "end"; how: Ending }
  | { kind: "remove"; id: string }
  | { kind: "box"; name: string }
  | { kind: "sum"; choice: number }
  | { kind: "guide" }
  | { kind: "verdict"; move: Move; drill?: "again" | "learned" | "uncounted" }
);

export interface Die {
  face: number;
  kept: boolean;
  /** The step at which it was thrown. */
  thrown?: number;
}

export interface Scene {
  game: Game;
  hand: Die[];
  kind: "rolled" | "keeps" | "scored";
  step: Step;
  /** When it ends. */
  until: number;
}

/** What is saved, by its kind. */
export interface Saved {
  preferences: Partial<Preferences>;
  game: Entry;
  view: Game & Rank;
  copy: Copy;
  /** By the id of a game's rules. */
  layout: Layout;
  /** The dice that are kept and the box that is chosen, before they are played. */
  draft: { moment: number | string; hand: Die[]; chosen: string | null };
  /** By step, the dice as they lay when the player moved. */
  hands: Record<number, Die[]>;
  /** The token with which this browser has asked for a room's seat. */
  guest: string;
  /** The tab that follows the rooms for all the others. */
  follower: { tab: string; until: number; isHidden: boolean };
  /** When the server last told of the rooms, and by how much its clock is ahead. */
  contact: { at: number; lead: number };
}

export interface Preferences {
  language?: string;
  level: string;
  strength: number;
  tutor: boolean;
  sound: boolean;
  name: string;
  done: string[];
  places: Record<string, number>;
  /** When the player last downloaded their games, or declined to. */
  backedUp: number;
  /** When the browser was last asked not to evict the storage. */
  askedToPersist: number;
}

/** Of two states of a game, the later has the greater of the first of these that differs. */
export interface Rank {
  /** Whether the device plays it, and no longer the server. */
  device?: boolean;
  /** How often the server has gone back to an earlier state of it, as after a restore. */
  epoch?: number;
  revision?: number;
}

export interface Drill {
  step: number;
  right: number;
  due: number;
}

/** A line of the player's list of games. */
export interface Entry extends Rank, Partial<Pick<Standing, "rules" | "seat" | "level" | "strength" | "status" | "round" | "step" | "outcome" | "ending" | "rematch" | "offer">> {
  id: string;
  began: number;
  visited?: number;
  token?: string;
  friend?: string;
  own?: number;
  other?: number;
  myTurn?: boolean;
  takeBacks?: number;
  matched?: boolean;
  missing?: boolean;
  /** Whether it has begun, ended or had an offer answered since the player last saw it. */
  isNews?: boolean;
  /** The moment at which its banner was closed. */
  dismissed?: string;
  isToldOfDevice?: boolean;
  toPost?: boolean;
  result?: { own: number; other: number; lost: number | null };
  drills?: Drill[];
  answersSeen?: number;
}

/** A whole practice game. The browser keeps one of the server's games too. */
export interface Copy extends Rank {
  level: string;
  strength: number | null;
  names: string[];
  revision: number;
  /** Each is "SEAT DICE ACTION GAIN". */
  steps: string[];
  /** By a step's number, from 1: the action that was chosen before the advice, or null. */
  advised: Record<string, number | null>;
  dice: number[];
  takeBacks: number;
  ending: string | null;
  /** The step that the last change took back. */
  undone?: string;
}

export interface Card {
  boxes: Record<string, number>;
  upper: number;
  upper_bonus: number;
  yatzy_bonus: number;
  total: number;
}

export interface Step {
  seat: number;
  dice: number[];
  move: Move;
  gain: number;
}

export interface Offer {
  number: number;
  by: number;
  state: "open" | "accepted" | "declined" | "withdrawn";
}

/** What a board shows. */
export interface Position {
  seat: number;
  turn: number;
  round: number;
  dice: number[];
  rolls_left: number;
  cards: Card[];
  recent: Step[];
  offers: Record<string, { points: number; gain: number }>;
  joker: string | null;
  names?: string[];
  level?: string | null;
  strength?: number | null;
}

export interface Standing {
  id: string;
  rules: string;
  revision: number;
  step: number;
  seat: number;
  turn: number;
  round: number;
  status: "waiting" | "playing" | "finished";
  names: string[];
  level: string | null;
  strength: number | null;
  take_backs: number;
  ending: string | null;
  ended_by: number | null;
  offer: Offer | null;
  rematch: string | null;
  outcome?: number;
}

export interface Game extends Standing, Omit<Position, keyof Standing> {
  presence: "here" | "away" | "left" | null;
  move_by: number | null;
  timed_out?: boolean;
  undone?: Step;
  transcript?: Pick<Copy, "steps" | "advised">;
  warning?: Hint;
}

export interface Summary extends Standing {
  totals: number[];
  points_lost?: number | null;
}

export interface Graded {
  move: Move;
  grade: string;
  loss: number;
  loss_unit: string;
  cost: number;
  expected_total: number;
  win_chance?: number;
  win_chance_is_exact?: boolean;
}

export interface HintedMove extends Graded {
  play: boolean;
  reason?: Partial<Record<string, string>>;
}

export interface Hint {
  moves: HintedMove[];
  against?: string;
  win_chance_against?: string;
}

export interface Decision extends Graded {
  step: number;
  seat: number;
  round: number;
  dice: number[];
  rolls_left: number;
  best: Move;
  play: Move;
  luck: number;
  best_win_chance?: number;
  play_win_chance?: number;
  win_chance_against?: string;
  /** Only a costly one has them, the mover's first. */
  cards?: Card[];
}

export interface Review {
  finished: boolean;
  optimum: number;
  players: { total: number; result: number; skill: number; luck: number }[];
  points_lost: (number | null)[];
  decisions: Decision[];
  against?: string;
}

export interface Puzzle extends Position, Hint {
  played?: Move;
  guide?: Sentence;
}

export interface Sum extends Position {
  box: string;
  choices: number[];
  teaches_joker: boolean;
  answer: { points: number; total: number };
  why: Sentence[];
}

/** What each kind of need is answered with. */
export interface Answers {
  game: unknown;
  summaries: unknown;
  drills: unknown;
  layout: unknown;
  robot: unknown;
  start: unknown;
  post: unknown;
  seat: unknown;
  invitation: { status: "waiting" | "full" | "over"; host: string | null };
  /** One backend gives both, so that the record is graded as the screen is. */
  review: { review: Review; record: unknown };
  decision: Puzzle;
  hint: Hint;
  lessons: Record<string, (Puzzle | Sum)[]>;
}

export interface Need {
  kind: keyof Answers;
  id: string;
  part: string;
  from: "server" | "device";
}

export type Opponent = { level: string; strength?: undefined } | { strength: number; level?: undefined };
