// The player's stay at an address, such as #rules or #game/ID, and what has been fetched for it.
import { amend, forget, prefer, preferences, read } from "./saved.js";

/** @import { Answers, Dialog, State, Visit } from "./types.js" */

/** What the server may answer otherwise the next time. */
export const LIVE = ["game", "summaries", "invitation"];

/** @type {(kind: keyof Answers, id?: string, part?: string | number) => string} */
export const nameOf = (kind, id = "", part = "") => `${kind} ${id} ${part}`;

/** @type {<Kind extends keyof Answers>(state: State, kind: Kind, id?: string, part?: string | number) => { data?: Answers[Kind], code?: string } | undefined} */
export const answerTo = (state, kind, id, part) => /** @type {{}} */ (state.answers[nameOf(kind, id, part)]);

/** @type {(hash: string, since: number) => Visit} */
export function visitOf(hash, since) {
  const [, screen = "", id = "", part = ""] = hash.match(/^#(\w+)(?:\/([\w-]+))?(?:\/([\w-]+))?/) ?? [];
  return { hash: hash === "#" ? "" : hash, screen, id, part, since, from: "", entry: 0, scenes: [] };
}

/** @type {(state: State, isKept: (kind: string, id: string) => boolean) => void} */
function keepAnswers(state, isKept) {
  for (const name of Object.keys(state.answers)) {
    const [kind, id] = name.split(" ");
    if (!isKept(kind, id)) delete state.answers[name];
  }
}

/**
 * What can change is asked for again.
 * @param {State} state
 */
export function lookAgain(state) {
  state.look++;
  keepAnswers(state, (kind) => !LIVE.includes(kind));
}

/**
 * @param {State} state
 * @param {string} hash
 * @param {Partial<Visit>} [facts]
 */
export function go(state, hash, facts) {
  const [left, visit] = [state.visit, visitOf(hash, state.now)];
  state.visit = { ...visit, from: left.hash, entry: left.entry + 1, ...facts };
  const { screen, id } = visit;
  keepAnswers(state, (kind, about) => ["lessons", "robot"].includes(kind) || (kind === "review" && about === id && ["review", "retry"].includes(screen)));
  lookAgain(state);
  const before = left.screen === "review" && left.id !== id ? read(state, "view", left.id) : undefined;
  if (before?.ending === "cancelled" && (before.level || before.names.length < 2)) forget(state, left.id); // it holds nothing
  if (["game", "review"].includes(screen)) amend(state, id, { visited: state.now });
  if (screen === "review" && answerTo(state, "review", id)) amend(state, id, { answersSeen: state.now });
  if (screen === "learn" && visit.part) notePlace(state, id, Number(visit.part));
}

/** @type {(state: State, hash: string, facts?: Partial<Visit>) => void} */
export const replace = (state, hash, facts) => go(state, hash, { from: state.visit.from, entry: state.visit.entry, ...facts });

/** @type {(state: State, lesson: string, place: number) => void} */
function notePlace(state, lesson, place) {
  const [count, { places, done }] = [state.site.lessons[lesson], preferences(state)];
  if (place < count) prefer(state, { places: { ...places, [lesson]: place } });
  if (place === count) prefer(state, { places: { ...places, [lesson]: 0 }, done: [...new Set([...done, lesson])] });
}

/** @type {(state: State, dialog?: Dialog) => void} */
export function show(state, dialog) {
  Object.assign(state.visit, { dialog, outcome: undefined });
}

/** @type {(state: State, choice: { level: string, strength: number }) => void} */
export function startPractice(state, { level, strength }) {
  state.visit.starting ??= { level, strength, since: state.now };
  state.visit.notice = undefined;
}

/** @type {(state: State, isLost: boolean) => void} */
export function noteLink(state, isLost) {
  if (state.isLost === isLost) return;
  state.isLost = isLost;
  state.closed = state.closed.filter((name) => name !== "lost");
  lookAgain(state);
}

/** @type {(state: State, isHidden: boolean) => void} */
export function noteHidden(state, isHidden) {
  state.tab.isHidden = isHidden;
  if (isHidden) return;
  state.tab.isClosed = false; // Back can bring a closed page to life
  lookAgain(state);
}
