// A player's own decisions, tried again: at once from a review, and later as drills.
import { inGame } from "./api.js";
import { link, showNote } from "./dom.js";
import { t } from "./language.js";
import { backToGame, isGone } from "./lost.js";
import { Puzzle } from "./puzzle.js";
import { allGames, amend, seatIn } from "./storage.js";

const DRILLS_A_GAME = 3;
const RIGHT_ANSWERS = 2; // in a row, and a day apart, after which a drill is done
const DAY_MS = 24 * 3600 * 1000;

/** From a game's costly decisions, worst first. */
export function fileDrills(id, decisions) {
  const worst = decisions.filter(({ grade }) => ["mistake", "blunder"].includes(grade)).slice(0, DRILLS_A_GAME);
  amend(id, { drills: seatIn(id)?.drills ?? worst.map(({ step }) => ({ step, right: 0, due: Date.now() })) });
}

export const dueDrills = () =>
  allGames()
    .flatMap(({ id, drills = [], missing }) => (missing ? [] : drills.map((drill) => ({ id, ...drill }))))
    .filter(({ right, due }) => right < RIGHT_ANSWERS && due <= Date.now())
    .sort((a, b) => a.due - b.due);

function note({ id, step, right }, isRight) {
  const next = { step, right: isRight ? right + 1 : 0, due: Date.now() + (isRight ? DAY_MS : 0) };
  amend(id, { drills: seatIn(id)?.drills.map((drill) => (drill.step === step ? next : drill)) });
}

export async function showDrill(signal) {
  const due = dueDrills();
  if (!due.length) return showNote(t("drills"), t("noDrills"), backToGame(), link("#learn", t("nav.learn")));
  const [drill] = due;
  let position;
  try {
    position = await inGame(drill.id, `/decisions/${drill.step}`, signal);
  } catch (error) {
    if (!isGone(error)) throw error;
    amend(drill.id, { missing: true });
    return showDrill(signal);
  }
  let tries = 0;
  return new Puzzle(position, signal, {
    title: t("drillTitle", { count: due.length }),
    judged: (isRight) => tries++ || note(drill, isRight),
    onward: () => dispatchEvent(new Event("hashchange")),
  });
}

let isFromReview = false;

/** Makes the browser's Back, too, return to that decision in the list. */
export function leaveReview(id, step) {
  history.replaceState(null, "", `#review/${id}/${step}`);
  isFromReview = true;
}

export async function showRetry(id, step, signal) {
  const leave = () => (isFromReview ? history.back() : location.replace(`#review/${id}/${step}`));
  const position = await inGame(id, `/decisions/${step}`, signal);
  return new Puzzle(position, signal, { title: t("retryTitle"), leave, onward: leave });
}
