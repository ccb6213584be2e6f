// Each game keeps its rules, which may no longer be the site's.
import { read } from "./saved.js";
import { visitOf } from "./visits.js";

/** @import { Layout, State } from "./types.js" */

/** Those of a game that names none. */
const FIRST_RULES = "forced-joker";

/** @type {(state: State, id: string) => string} */
export const rulesOf = (state, id) => read(state, "view", id)?.rules ?? read(state, "game", id)?.rules ?? FIRST_RULES;

/** @type {(state: State, id: string) => boolean} */
export const hasSitesRules = (state, id) => rulesOf(state, id) === state.site.rules;

/** @type {(state: State, id: string) => Layout | undefined} */
export const layoutOfGame = (state, id) => state.site.layouts[rulesOf(state, id)] ?? read(state, "layout", rulesOf(state, id));

/**
 * That of the address's game, or else the site's. The rules explain the game from which they were opened.
 * @param {State} state
 */
export function layoutOf(state) {
  const { visit, site } = state;
  const { id } = visit.screen === "rules" ? visitOf(visit.from, 0) : visit;
  return (read(state, "game", id) && layoutOfGame(state, id)) || site.layouts[site.rules];
}

/** @param {Layout} layout */
export const boxesOf = ({ sections }) => sections.flatMap((section) => section.boxes);
