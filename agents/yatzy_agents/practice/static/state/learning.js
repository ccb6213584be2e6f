// How the state takes in what a backend has learned of a game. Replies may come in any order.
import { isCurrent } from "./games.js";
import { allGames, amend, isSame, read, remember, write } from "./saved.js";

/** @import { Copy, Entry, Game, Layout, Rank, State, Summary } from "./types.js" */
/** @typedef {ReturnType<typeof knownOf>} Known */

/**
 * What is known of a game. A request takes it along, and its reply is judged by it.
 * @param {State} state
 * @param {string} id
 */
export function knownOf(state, id) {
  const { epoch = 0, revision } = read(state, "game", id) ?? {};
  const view = isCurrent(state, "view", id) ? read(state, "view", id) : undefined;
  return { epoch, revision, presence: view?.presence ?? null, moveBy: view?.move_by ?? null };
}

/**
 * The rank of a reply from the server, or none if it is out of date. A reply holds if it has a later
 * revision, or if nothing has been learned since it was asked for. If it then has an earlier
 * revision, the server has gone back.
 * @type {(state: State, game: Game | Summary, asked: Known) => Rank | undefined}
 */
function rankOf(state, { id, revision }, asked) {
  const [entry, known] = [read(state, "game", id), knownOf(state, id)];
  if (!entry || entry.device || known.epoch !== asked.epoch) return undefined;
  const lead = revision - (known.revision ?? -1);
  const isNews = lead > 0 || isSame(known, asked) || (lead === 0 && !isCurrent(state, "view", id));
  return isNews ? { epoch: known.epoch + Number(lead < 0) || undefined } : undefined;
}

/** @type {(state: State, layout: Layout) => void} */
export const learnLayout = (state, layout) => write(state, "layout", layout.id, layout);

/**
 * Brings a game's line in the list up to date.
 * @type {(state: State, game: Game | Summary, rank: Rank) => void}
 */
function file(state, game, rank) {
  const { id, rules, seat, level, strength, status, round, revision, step, outcome, ending, rematch, offer } = game;
  const entry = /** @type {Entry} */ (read(state, "game", id));
  const totals = "totals" in game ? game.totals : game.cards.map((card) => card.total);
  const [own, other, friend] = [totals[seat], totals[1 - seat], game.names[1 - seat]];
  const hasChanged = Boolean(entry.status) && entry.status !== status;
  const isPosted = state.tab.isEmbedded && hasChanged && status === "finished" && ending !== "cancelled";
  remember(state, id, {
    rules, seat, level, strength, status, round, revision, step, outcome, ending, rematch, offer, own, other, friend, ...rank,
    myTurn: game.turn === seat,
    takeBacks: game.take_backs,
    missing: false,
    isNews: entry.isNews || hasChanged || (Boolean(offer) && Number(entry.revision) < revision),
    toPost: entry.toPost || isPosted,
    ...(status !== "finished" && { result: undefined, drills: undefined }),
    ...("points_lost" in game && { result: { own, other, lost: game.points_lost ?? null } }),
  });
  if (rules in state.site.layouts) learnLayout(state, state.site.layouts[rules]);
  if (status === "finished") for (const kind of /** @type {const} */ (["draft", "hands"])) write(state, kind, id, undefined);
  if (!rematch || rematch === entry.rematch || read(state, "game", rematch)) return;
  // A new game with a friend puts an end to all older news of them.
  for (const each of allGames(state)) if (each.friend === friend && each.status === "finished") amend(state, each.id, { isNews: false });
  remember(state, rematch, { token: entry.token, level, friend, isNews: true });
}

/** @type {(state: State, game: Game, asked: Known) => void} */
export function learnGame(state, { transcript, warning: _, ...game }, asked) {
  const rank = rankOf(state, game, asked);
  if (!rank) return;
  const { id, level, strength, revision, ending, names, dice, take_backs: takeBacks } = game;
  write(state, "view", id, { ...game, ...rank });
  if (transcript && level) write(state, "copy", id, { level, strength, revision, ending, names, dice, takeBacks, ...transcript, ...rank });
  file(state, game, rank);
}

/** @type {(state: State, summary: Summary, asked: Known) => void} */
export function learnSummary(state, summary, asked) {
  const rank = rankOf(state, summary, asked);
  if (rank) file(state, summary, rank);
}

/** @type {(state: State, id: string) => void} */
export function learnMissing(state, id) {
  if (!read(state, "game", id)?.device) amend(state, id, { missing: true });
}

/**
 * The device's word on a game of its own, which is never out of date.
 * @type {(state: State, game: Game, copy: Copy) => void}
 */
export function learnFromDevice(state, game, copy) {
  const rank = { device: true, epoch: copy.epoch };
  write(state, "copy", game.id, { ...copy, ...rank });
  write(state, "view", game.id, { ...game, ...rank });
  file(state, game, rank);
}

/**
 * The device's picture of one of the server's games, from its copy.
 * @type {(state: State, game: Game, copy: Copy) => void}
 */
export function learnFromCopy(state, game, copy) {
  if (!isCurrent(state, "view", game.id)) write(state, "view", game.id, { ...game, epoch: copy.epoch });
}

/**
 * A hint is no game, so the copy would lack its mark.
 * @type {(state: State, id: string, revision: number) => void}
 */
export function learnOfHint(state, id, revision) {
  const copy = read(state, "copy", id);
  if (copy?.revision === revision) write(state, "copy", id, { ...copy, advised: { [copy.steps.length + 1]: null, ...copy.advised } });
}

/**
 * From now on the device plays the game, as its copy has it.
 * @type {(state: State, id: string) => void}
 */
export function handOver(state, id) {
  const copy = read(state, "copy", id);
  if (!copy) return;
  write(state, "copy", id, { ...copy, device: true });
  amend(state, id, { device: true, missing: false, epoch: copy.epoch, revision: copy.revision });
  delete state.sending[id];
  state.visit.notice = undefined;
  state.look++;
  delete state.answers[`game ${id} `];
}
