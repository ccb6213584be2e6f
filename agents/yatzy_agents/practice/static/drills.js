// A player's own decisions, tried again: at once from a review, and later as drills.
import { lookBack } from "./backends/backend.js";
import { hasCopy } from "./backends/device.js";
import { costly } from "./decisions.js";
import { link, showNote } from "./dom.js";
import { catchUpBriefly } from "./games.js";
import { t } from "./language.js";
import { backToGame, isGone } from "./lost.js";
import { cameFrom } from "./place.js";
import { Puzzle } from "./puzzle.js";
import { allGames, amend, seatIn } from "./storage.js";

const DRILLS_A_GAME = 3;
const RIGHT_ANSWERS = 2; // in a row, and a day apart, after which a drill is done
const HOUR_MS = 3600 * 1000; // for which an answer that was shown can still be copied
const DAY_MS = 24 * HOUR_MS;

/** From a game's costly decisions, worst first. */
export function fileDrills(id, review, seat) {
  const worst = costly(review, seat).filter(({ grade }) => ["mistake", "blunder"].includes(grade)).slice(0, DRILLS_A_GAME);
  amend(id, { drills: seatIn(id)?.drills ?? worst.map(({ step }) => ({ step, right: 0, due: Date.now() })) });
}

export const dueDrills = () =>
  allGames()
    .flatMap(({ id, drills = [], missing }) => (missing && !hasCopy(id) ? [] : drills.map((drill) => ({ id, ...drill }))))
    .filter(({ right, due }) => right < RIGHT_ANSWERS && due <= Date.now())
    .sort((a, b) => a.due - b.due);

/** Only the first try at a drill that is due counts, and an answer that was just shown never ends one. */
function note(id, step, isRight) {
  const { drills, answersSeen } = seatIn(id) ?? {};
  const most = RIGHT_ANSWERS - (answersSeen > Date.now() - HOUR_MS);
  const next = ({ right }) => ({ step, right: isRight ? Math.min(right + 1, most) : 0, due: Date.now() + (isRight ? DAY_MS : HOUR_MS) });
  amend(id, { drills: drills?.map((drill) => (drill.step === step && drill.due <= Date.now() ? next(drill) : drill)) });
}

const decisionOf = (id, step, signal) => lookBack(id, (backend, own) => backend.decision(id, step, own), signal);

async function showNextDrill(signal) {
  if (!dueDrills().length) await catchUpBriefly(signal);
  const [drill] = dueDrills();
  if (drill) location.replace(`#drill/${drill.id}/${drill.step}`);
  else showNote(t("drills"), t("noDrills"), backToGame(), link("#learn", t("nav.learn")));
}

export async function showDrill(id, step, signal) {
  const toNext = () => location.replace("#drill");
  if (!id) return showNextDrill(signal);
  if (!seatIn(id)) return toNext();
  let position;
  try {
    position = await decisionOf(id, step, signal);
  } catch (error) {
    if (!isGone(error) && error.code !== "no_server") throw error;
    amend(id, { missing: true });
    return toNext();
  }
  const others = dueDrills().filter((drill) => drill.id !== id || drill.step !== Number(step));
  return new Puzzle(position, signal, {
    title: t("drillTitle", { count: others.length + 1 }),
    judged: (isRight) => note(id, Number(step), isRight),
    onward: toNext,
  });
}

export async function showRetry(id, step, signal) {
  const review = `#review/${id}/${step}`;
  const leave = () => (cameFrom() === review ? history.back() : location.replace(review));
  const judged = () => amend(id, { answersSeen: Date.now() });
  return new Puzzle(await decisionOf(id, step, signal), signal, { title: t("retryTitle"), leave, judged, onward: leave });
}
