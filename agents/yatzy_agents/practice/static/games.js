// The player's games: begins them, and keeps this browser's notes on each up to date.
import { call, insist } from "./api.js";
import { allGames, amend, keepDraft, remember, seatIn } from "./storage.js";

const AT_ONCE = 100; // the most that the server takes
const REMATCH_MS = 7 * 24 * 3600 * 1000; // for which the list looks for a friend's rematch

export const isOver = (entry) => entry.status === "finished" || Boolean(entry.result);
export const underWay = () => allGames().filter((entry) => !isOver(entry) && !entry.missing);
export const countsForProgress = (entry) => entry.result && entry.result.lost !== null && !entry.takeBacks;
const seats = (entries) => ({ games: entries.map(({ id, token }) => ({ id, token })) });

/** Notes how a game stands, from the server's view or summary of it. */
export function file(game) {
  const { id, seat, level, strength, status, round, revision, step, outcome, ending, rematch } = game;
  const entry = seatIn(id);
  if (!entry || entry.revision > revision) return;
  const totals = game.totals ?? game.cards.map((card) => card.total);
  const [own, other, friend] = [totals[seat], totals[1 - seat], game.names[1 - seat]];
  const facts = { seat, level, strength, status, round, revision, step, outcome, ending, rematch, own, other, friend };
  remember(id, { ...facts, myTurn: game.turn === seat, takeBacks: game.take_backs, missing: false });
  if ("points_lost" in game) remember(id, { result: { own, other, lost: game.points_lost } });
  if (status === "finished") keepDraft(id, null);
  if (rematch && rematch !== entry.rematch && !seatIn(rematch)) remember(rematch, { token: entry.token, level, friend, isRematch: true });
}

export function takeSeat({ token, game }, facts) {
  remember(game.id, { token, ...facts });
  file(game);
}

export async function begin(path, body, signal, facts) {
  const seated = await call(path, { body, signal });
  takeSeat(seated, facts);
  location.hash = `game/${seated.game.id}`;
}

function mayHaveChanged(entry) {
  const isFiled = entry.status === "finished" && (entry.result || entry.ending);
  return !isFiled || (!entry.level && Date.now() < (entry.visited ?? entry.began) + REMATCH_MS);
}

/** Asks after the games that may have gone on, or ended, while the player was away. */
export async function catchUp(signal) {
  const asked = new Set();
  for (;;) {
    const entries = allGames().filter((entry) => entry.token && !asked.has(entry.id) && mayHaveChanged(entry)).slice(-AT_ONCE);
    if (!entries.length) return;
    for (const game of (await insist("summaries", { body: seats(entries), signal })).games) {
      asked.add(game.id);
      if (game.code) amend(game.id, { missing: true });
      else file(game);
    }
  }
}

/** The server's choice of opponent for an even game, or null before the first game that counts. */
export async function evenMatch(signal) {
  const entries = allGames().filter((entry) => entry.token && !entry.takeBacks && !entry.ending).slice(-AT_ONCE);
  try {
    return entries.length ? await call("match", { body: seats(entries), signal }) : null;
  } catch (error) {
    if (error.code === "no_games") return null;
    throw error;
  }
}

/** `choice` is a level's name, "match", or "custom" with a strength. */
export async function startPractice(choice, strength, signal) {
  let body = choice === "custom" ? { strength } : { level: choice };
  if (choice === "match") {
    const found = await evenMatch(signal);
    body = found?.strength ? { strength: found.strength } : { level: found?.nearest_level ?? "beginner" };
  }
  await begin("games", body, signal, { matched: choice === "match" });
}
