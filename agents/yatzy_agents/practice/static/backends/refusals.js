// Why a backend did not do what it was asked. The page has a sentence for each code.
export class Refusal extends Error {
  /** @param {string} code */
  constructor(code) {
    super(code);
    this.code = code;
  }
}

/** The codes that say that a seat is gone. */
export const GONE = ["no_game", "wrong_token", "no_token"];
/** Those after which it is worth trying again. */
export const PASSING = ["offline", "rate_limit", "busy"];

/**
 * Any other error is a fault in the page, and is thrown on.
 * @param {unknown} error
 */
export function codeOf(error) {
  if (error instanceof Refusal) return error.code;
  throw error;
}
