// The player's games: begins them, and keeps this browser's notes on each up to date.
import { call, guarded } from "./api.js";
import { backendOf, startGame } from "./backends/backend.js";
import { server } from "./backends/server.js";
import { pause } from "./dom.js";
import { fileDrills } from "./drills.js";
import { isEmbedded } from "./embedding.js";
import { nearestLevel, site } from "./site.js";
import { allGames, amend, keepCopy, keepDraft, keepHands, remember, seatIn } from "./storage.js";

const AT_ONCE = 100; // the most that the server takes
const REMATCH_MS = 7 * 24 * 3600 * 1000; // for which the list looks for a friend's rematch
const CATCH_UP_MS = 2000; // for which a player is kept waiting for it

export const isOver = (entry) => entry.status === "finished" || Boolean(entry.result);
export const underWay = () => allGames().filter((entry) => !isOver(entry) && !entry.missing);
export const countsForProgress = (entry) => entry.result && entry.result.lost !== null && !entry.takeBacks;
export const mayBeRematched = (entry) => !entry.level && !entry.rematch && Date.now() < (entry.visited ?? entry.began) + REMATCH_MS;
const seats = (entries) => ({ games: entries.map(({ id, token }) => ({ id, token })) });

/** Notes how a game stands, from the server's view or summary of it. */
export function file(game) {
  const { id, seat, level, strength, status, round, revision, step, outcome, ending, rematch, offer } = game;
  const entry = seatIn(id);
  if (!entry || entry.revision > revision || (entry.device && (game.transcript || game.totals))) return; // a late answer of the server's
  const totals = game.totals ?? game.cards.map((card) => card.total);
  const [own, other, friend] = [totals[seat], totals[1 - seat], game.names[1 - seat]];
  const facts = { seat, level, strength, status, round, revision, step, outcome, ending, rematch, offer, own, other, friend };
  const hasChanged = Boolean(entry.status) && entry.status !== status;
  const isNews = entry.isNews || hasChanged || (Boolean(entry.status && offer) && entry.revision < revision);
  const toPost = entry.toPost || (isEmbedded && hasChanged && status === "finished" && ending !== "cancelled");
  const moveBy = "move_by" in game || revision !== entry.revision ? game.move_by : entry.moveBy;
  remember(id, { ...facts, myTurn: game.turn === seat, takeBacks: game.take_backs, missing: false, isNews, toPost, moveBy });
  if (game.transcript) keepCopy(id, { level, strength, revision, ending, names: game.names, dice: game.dice, takeBacks: game.take_backs, ...game.transcript });
  if ("points_lost" in game) remember(id, { result: { own, other, lost: game.points_lost } });
  if (status === "finished") [keepDraft, keepHands].forEach((keep) => keep(id, null));
  if (rematch && rematch !== entry.rematch && !seatIn(rematch)) remember(rematch, { token: entry.token, level, friend, isNews: true });
}

export function takeSeat({ token, game }, facts) {
  navigator.storage?.persist?.().catch(() => {});
  remember(game.id, { token, ...facts });
  file(game);
}

/** Notes what a finished game's review shows: its result, and its drills. */
export function fileReview(id, review) {
  const { own, other, seat, ending } = seatIn(id) ?? {};
  if (!ending) amend(id, { result: { own, other, lost: review.points_lost[seat] } });
  fileDrills(id, review, seat);
}

function begin(seated, facts) {
  takeSeat(seated, { device: !seated.token, ...facts });
  location.hash = `game/${seated.game.id}`;
}

export const makeRoom = async (name, signal) => begin(await server.makeRoom(name, signal));

function mayHaveChanged(entry) {
  const isFiled = entry.status === "finished" && (entry.result || entry.ending);
  return !isFiled || entry.missing || mayBeRematched(entry);
}

async function askAfterGames(signal) {
  const asked = new Set();
  for (;;) {
    const entries = allGames().filter((entry) => entry.token && !entry.device && !asked.has(entry.id) && mayHaveChanged(entry)).slice(-AT_ONCE);
    if (!entries.length) return;
    for (const game of (await call("summaries", { body: seats(entries), signal, isQuiet: true })).games) {
      asked.add(game.id);
      if (game.code) amend(game.id, { missing: true });
      else file(game);
    }
  }
}

async function reviewUnreviewed(isRemote, signal) {
  const due = allGames().filter((entry) => entry.status === "finished" && entry.step && !entry.drills && !entry.missing);
  for (const { id, token } of due.reverse().filter((entry) => backendOf(entry.id).isRemote === isRemote)) {
    const review = () => (isRemote ? call(`games/${id}/review`, { token, signal, isQuiet: true }) : backendOf(id).review(id, signal));
    await guarded(async () => fileReview(id, await review()), (error) => {
      if (error.code === "offline") throw error;
    });
  }
}

/** Asks after the games that may have gone on, or ended, while the player was away. It gives up quietly. */
export function catchUp(signal) {
  const fromServer = () => site.hasServer && askAfterGames(signal).then(() => reviewUnreviewed(true, signal));
  return Promise.all([fromServer, () => reviewUnreviewed(false, signal)].map((work) => guarded(work, () => {})));
}

export const catchUpBriefly = (signal) => Promise.race([catchUp(signal), pause(CATCH_UP_MS)]).then(() => signal.throwIfAborted());

/** The opponent for an even game, from the last games that count, or null before the first. */
export function evenMatch() {
  const losses = allGames().filter(countsForProgress).slice(-site.recentGames).map((entry) => entry.result.lost);
  if (!losses.length) return null;
  const mean = site.means.champion - losses.reduce((sum, lost) => sum + lost) / losses.length;
  const [lowest, highest] = site.strengths ?? [];
  return { opponent: lowest ? { strength: Math.min(Math.max(Math.round(mean), lowest), highest) } : { level: nearestLevel(mean) }, games: losses.length };
}

/** `choice` is a level's name, "match", or "custom" with a strength. A site's fixed strength wins. */
export async function startPractice(choice, strength, signal) {
  if (site.strength) [choice, strength] = site.means[site.strength] ? [site.strength] : ["custom", site.strength];
  let opponent = choice === "custom" ? { strength } : { level: choice };
  if (choice === "match") {
    await catchUpBriefly(signal);
    opponent = evenMatch()?.opponent ?? { level: "beginner" };
  }
  begin(await startGame(opponent, signal), { matched: choice === "match" });
}
