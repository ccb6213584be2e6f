// Follows all of the player's rooms with one request that the server holds. A browser has only six
// connections to a host, so one tab does this, and the others learn from what it saves.
import { isCurrent, isOver } from "../state/games.js";
import { knownOf, learnGame, learnMissing } from "../state/learning.js";
import { followedRooms, SILENCE_MS, serverOf } from "../state/rooms.js";
import { read, write } from "../state/saved.js";
import { codeOf } from "./refusals.js";

/** @import { Store } from "../state/store.js" */
/** @import { Entry, Game, State } from "../state/types.js" */
/** @import { Link } from "./link.js" */

const WAIT_SECONDS = 15;
const REFUSED_MS = 5000; // for which a server that refuses is left alone

/** @param {State} state */
const lead = (state) => write(state, "follower", serverOf(state), { tab: state.tab.id, until: state.now + SILENCE_MS, isHidden: state.tab.isHidden });

/**
 * @param {Store} store
 * @param {Link} link
 */
export function followRooms({ state, change, subscribe }, { call }) {
  /** @type {{ request: AbortController, ids: string[], look: number } | undefined} */
  let poll;
  let [ledAt, heardAt, restUntil] = [-1, -1, 0]; // the first two are looks

  /** @param {Entry[]} rooms */
  async function ask(rooms) {
    const { look } = state;
    const own = { request: new AbortController(), ids: rooms.map(({ id }) => id), look };
    const known = new Map(own.ids.map((id) => [id, knownOf(state, id)]));
    // A deadline can move while all else stays, so after a pause every room under way is asked for whole.
    const isFirst = heardAt !== look;
    const games = rooms.map((entry) => {
      const { id, token, revision } = entry;
      return isOver(entry) || (!isFirst && isCurrent(state, "view", id)) ? { id, token, known: revision, presence: known.get(id)?.presence } : { id, token };
    });
    const wait = isFirst ? 0 : WAIT_SECONDS;
    poll = own;
    /** @type {{ games: (Game | { id: string, code: string })[], now: number } | string} */
    const changes = await call("changes", { body: { games, wait }, wait, signal: own.request.signal }).catch(codeOf);
    if (poll !== own) return;
    poll = undefined;
    change(() => {
      if (typeof changes === "string") {
        restUntil = changes === "offline" ? 0 : state.now + REFUSED_MS;
        return;
      }
      heardAt = look;
      write(state, "contact", serverOf(state), { at: state.now, lead: 1000 * changes.now - state.now });
      if (read(state, "follower", serverOf(state))?.tab === state.tab.id) lead(state);
      for (const game of changes.games) {
        if ("code" in game) learnMissing(state, game.id);
        else learnGame(state, game, known.get(game.id) ?? knownOf(state, game.id));
      }
    });
  }

  subscribe(() => {
    const { tab, look, now } = state;
    const [rooms, follower] = [state.isLost || tab.isClosed ? [] : followedRooms(state), read(state, "follower", serverOf(state))];
    const isOwn = follower?.tab === tab.id;
    // The tab that the player has turned to takes over, in case the other has been frozen.
    const takesOver = !follower || follower.until < now || (!tab.isHidden && (follower.isHidden || ledAt !== look));
    const leads = rooms.length > 0 && (isOwn || takesOver);
    if (poll && (!leads || poll.look !== look || rooms.some(({ id }) => !poll?.ids.includes(id)))) {
      poll.request.abort();
      poll = undefined;
    }
    if (!leads) {
      heardAt = -1;
      if (isOwn) change(() => write(state, "follower", serverOf(state), undefined));
      return;
    }
    ledAt = look;
    if (!isOwn || follower.isHidden !== tab.isHidden) change(lead);
    if (!poll && now >= restUntil) ask(rooms);
  });
}
