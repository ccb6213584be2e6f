// What follows from any change, whatever made it: the scenes, the address, and the open dialog.
import { dueDrills } from "./drills.js";
import { holds, isOver, shownGame, sourceOf } from "./games.js";
import { amend, preferences, read } from "./saved.js";
import { scenesBetween } from "./scenes.js";
import { answerTo, go, replace } from "./visits.js";

/** @import { State } from "./types.js" */

/**
 * Compares the game on the screen with how it was last shown.
 * @param {State} state
 */
function watch(state) {
  const { visit, now, tab } = state;
  const [game, before] = [shownGame(state), visit.watched];
  visit.scenes = visit.scenes.filter(({ until }) => until > now && !tab.isHidden);
  if (!game) return;
  const { id, rematch } = game;
  const entry = read(state, "game", id);
  visit.watched = { game, isFresh: before?.isFresh || Boolean(answerTo(state, "game", id)) };
  if (entry?.isNews && !tab.isHidden) amend(state, id, { isNews: false });
  if (entry?.device && state.site.hasServer && !entry.isToldOfDevice && visit.screen === "game") {
    amend(state, id, { isToldOfDevice: true });
    visit.notice = { key: "onDeviceText" };
  }
  if (!before || before.game.revision === game.revision) return;
  if (visit.screen === "game") {
    const scenes = tab.isHidden ? [] : scenesBetween(before.game, game, visit.scenes.at(-1)?.until ?? now);
    visit.scenes = scenes.length ? [...visit.scenes, ...scenes] : [];
    visit.hasJustEnded = game.status === "finished";
  } else if (rematch && !before.game.rematch && (before.isFresh || before.game.offer?.state === "open")) {
    go(state, `#game/${rematch}`);
  }
}

/**
 * The address that takes the place of this one, if any.
 * @param {State} state
 */
function redirectOf(state) {
  const { screen, id, part, scenes } = state.visit;
  const [entry, game] = [read(state, "game", id), shownGame(state)];
  if (screen === "learn") return id in state.site.lessons && !part && `#learn/${id}/${(preferences(state).places[id] ?? 0) % state.site.lessons[id]}`;
  if (screen === "drill") {
    if (id) return !answerTo(state, "decision", id, part)?.data && !(entry?.drills?.some(({ step }) => step === Number(part)) && sourceOf(state, id)) && "#drill";
    const drill = dueDrills(state).find(({ isAtHand }) => isAtHand);
    return drill && `#drill/${drill.id}/${drill.step}`;
  }
  if (!entry) return false;
  if (screen === "seat") return part && entry.token === part && `#game/${id}`;
  if (screen === "join") return entry.status && entry.status !== "waiting" && `#game/${id}`;
  if (screen === "game") return isOver(entry) && !scenes.length && `#review/${id}`;
  return screen === "review" && game && !isOver(entry) && (answerTo(state, "game", id) || state.isLost) && `#game/${id}`;
}

/** @param {State} state */
export function settle(state) {
  watch(state);
  for (let hash = redirectOf(state); hash; hash = redirectOf(state)) {
    replace(state, hash, { hasJustEnded: state.visit.hasJustEnded });
    watch(state);
  }
  const { visit } = state;
  if (!holds(state, visit.dialog?.about)) visit.dialog = undefined;
  if (!holds(state, visit.notice?.about)) visit.notice = undefined;
}
