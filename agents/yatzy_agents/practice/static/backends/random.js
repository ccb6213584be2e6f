// Dice and tokens from the browser's secure random source.
const FACES = 6;
const FAIR_BYTES = 256 - (256 % FACES); // the bytes above these would favour the low faces

/** @param {number} count */
export function rollDice(count) {
  /** @type {number[]} */
  const dice = [];
  while (dice.length < count) {
    const [byte] = crypto.getRandomValues(new Uint8Array(1));
    if (byte < FAIR_BYTES) dice.push((byte % FACES) + 1);
  }
  return dice;
}

export const newToken = (bytes = 32) => Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
