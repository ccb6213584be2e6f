import type { Data } from "../../../web_robot/data.js";
import type { Ending, Hint, Layout, Move, Opponent, Puzzle, Review } from "../state/types.js";

/** All that the page needs of a browser, apart from drawing. The tests in Node.js give their own. */
export interface Browser {
  fetch: typeof fetch;
  now(): number;
  /** Returns a function that cancels the call. */
  after(milliseconds: number, call: () => void): () => void;
  /** It throws if the browser forbids storage. */
  storage(): Pick<Storage, "getItem" | "setItem" | "removeItem" | "key" | "length">;
  /** Keeps what could not be stored until the tab is closed. */
  carry(unsaved: [string, unknown][]): void;
  carried: [string, unknown][];
  /** The folder of the release's data. */
  folder: string;
  /** Asks the browser not to evict the storage. */
  persist(): void;
  download(name: string, data: unknown): void;
  postToParent(message: unknown, origin: string): void;
  /** Resolves to whether it could. */
  copy(text: string): Promise<boolean>;
  share(url: string): void;
}

/** The one interface behind which the server and the device play. Each puts the games that it learns of into the store. */
export interface Backend {
  /** Resolves to the game's id. */
  start(opponent: Opponent, signal: AbortSignal): Promise<string>;
  game(id: string, signal: AbortSignal): Promise<void>;
  /** Resolves to the tutor's warning, if that holds the move back. */
  move(id: string, body: { step: number; revision: number; move: Move; tutor: boolean }): Promise<Hint | undefined>;
  takeBack(id: string, revision: number): Promise<unknown>;
  /** With a `revision`, it is refused if the game has changed. */
  end(id: string, how: Ending, revision?: number): Promise<unknown>;
  hint(id: string, revision: number, signal: AbortSignal): Promise<Hint>;
  review(id: string, signal: AbortSignal): Promise<Review>;
  decision(id: string, step: number, signal: AbortSignal): Promise<Puzzle>;
  record(id: string, signal: AbortSignal): Promise<unknown>;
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
    layout: Layout;
  };
}
