// The one interface behind which the server and the device play. The answers have the keys of the
// server's own, which /openapi.json describes; these are the ones that typed scripts read.
import type { Data } from "../../../web_robot/data.js";
import type { Move } from "../../../web_robot/index.js";

export interface Offer {
  number: number;
  by: number;
  state: "open" | "accepted" | "declined" | "withdrawn";
}

export interface GameView {
  id: string;
  revision: number;
  step: number;
  seat: number;
  status: "waiting" | "playing" | "finished";
  presence: string | null;
  offer: Offer | null;
  rematch: string | null;
  [key: string]: unknown;
}

export type Opponent = { level: string; strength?: undefined } | { strength: number; level?: undefined };

export interface Seated {
  token?: string;
  game: GameView;
}

export interface PlayersMove {
  step: number;
  revision: number;
  move: Move;
  tutor?: boolean;
}

export interface Backend {
  isRemote: boolean;
  start(opponent: Opponent, signal: AbortSignal): Promise<Seated>;
  game(id: string, signal: AbortSignal): Promise<GameView>;
  move(id: string, move: PlayersMove, signal: AbortSignal): Promise<GameView>;
  takeBack(id: string, revision: number, signal: AbortSignal): Promise<GameView>;
  /** With a `revision`, it is refused if the game has changed. */
  end(id: string, how: "resign" | "cancel" | "claim", signal: AbortSignal, revision?: number): Promise<GameView>;
  hint(id: string, revision: number, signal: AbortSignal): Promise<unknown>;
  review(id: string, signal: AbortSignal): Promise<unknown>;
  decision(id: string, step: number | string, signal: AbortSignal): Promise<unknown>;
  record(id: string, signal: AbortSignal): Promise<unknown>;
}

/** What this browser remembers of a game. */
export interface Entry {
  id: string;
  began: number;
  token?: string;
  /** Whether the device plays it, and no longer the server. */
  device?: boolean;
  seat?: number;
  level?: string | null;
  friend?: string;
  status?: GameView["status"];
  revision?: number;
  myTurn?: boolean;
  moveBy?: number | null;
  ending?: string | null;
  offer?: Offer | null;
  rematch?: string | null;
  missing?: boolean;
  /** Whether it has begun, ended or had an offer answered since the player last saw it. */
  isNews?: boolean;
  /** The moment at which its banner was closed. */
  dismissed?: string;
  result?: { own: number; other: number; lost: number | null };
  drills?: { step: number; right: number; due: number }[];
}

/** A whole practice game. The browser keeps one of the server's games too. */
export interface Copy {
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

/** robot.json, which practice/page_data.py writes. */
export interface TableData extends Data {
  table: {
    /** The grade of a move that loses less than so much. One that loses more is a blunder. */
    grades: [string, number][];
    faults: string[];
    serious: string[];
    mostHinted: number;
    hintCharge: number;
    jokerSteps: Record<string, string>;
    record: { format: string; version: number };
  };
}
