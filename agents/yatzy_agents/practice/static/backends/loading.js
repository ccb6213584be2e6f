// Fetches what the state needs, and drops each request that it no longer needs.
import { learnReview } from "../state/drills.js";
import { opponentOf } from "../state/games.js";
import { needsOf } from "../state/needs.js";
import { amend, read } from "../state/saved.js";
import { go, LIVE, lookAgain, nameOf } from "../state/visits.js";
import { robotData } from "./device.js";
import { codeOf, GONE, PASSING } from "./refusals.js";

/** @import { Store } from "../state/store.js" */
/** @import { Answers, Need, State } from "../state/types.js" */
/** @import { Files } from "./files.js" */
/** @import { Server } from "./server.js" */
/** @import { Backend, Browser } from "./types.js" */

/**
 * What a refusal changes. If it returns true, the need stays open, for whoever can supply it then.
 * @type {(state: State, need: Need, code: string) => boolean}
 */
function noteRefusal(state, { kind, id, part }, code) {
  const { visit } = state;
  if (PASSING.includes(code)) return true;
  if (kind === "start") Object.assign(visit, { starting: undefined, notice: { key: `error.${code}` } });
  if (kind === "hint") {
    Object.assign(visit, { dialog: undefined, notice: { key: `error.${code}` } });
    lookAgain(state);
  }
  if (kind === "decision" && ["no_step", "damaged"].includes(code)) {
    amend(state, id, { drills: read(state, "game", id)?.drills?.filter(({ step }) => step !== Number(part)) });
  }
  return ["start", "hint"].includes(kind) || (GONE.includes(code) && ["review", "decision", "drills", "post"].includes(kind));
}

/**
 * @param {Store} store
 * @param {{ server: Server, device: Backend, files: Files, browser: Browser }} backends
 */
export function supplyNeeds({ state, change, subscribe }, { server, device, files, browser }) {
  /** @type {{ [Kind in keyof Answers]: (backend: Backend, need: Need, signal: AbortSignal) => Promise<Answers[Kind]> }} */
  const fetchers = {
    game: (backend, { id }, signal) => backend.game(id, signal),
    hint: (backend, { id, part }, signal) => backend.hint(id, Number(part), signal),
    decision: (backend, { id, part }, signal) => backend.decision(id, Number(part), signal),
    drills: async (backend, { id }, signal) => change(learnReview, id, await backend.review(id, signal)),
    summaries: (_, __, signal) => server.summaries(signal),
    invitation: (_, { id }, signal) => server.invitation(id, signal),
    seat: (_, { id, part }, signal) => server.seat(id, part, signal),
    layout: (_, { id }, signal) => server.layout(id, signal),
    lessons: () => files("lessons.json"),
    robot: (_, { id }) => robotData(files, id).then(() => true),

    async review(backend, { id }, signal) {
      const [review, record] = await Promise.all([backend.review(id, signal), backend.record(id, signal)]);
      change(learnReview, id, review);
      if (!signal.aborted) change(amend, id, { answersSeen: state.now });
      return { review, record };
    },

    async start(backend, _, signal) {
      const { starting = { level: "", strength: 0 } } = state.visit;
      const id = await backend.start(opponentOf(state, starting), signal);
      change(amend, id, { matched: starting.level === "match" });
      if (state.visit.starting === starting) change(go, `#game/${id}`);
    },

    async post(backend, { id }, signal) {
      const record = await backend.record(id, signal);
      const { toPost, seat } = read(state, "game", id) ?? {};
      if (!toPost) return; // another tab was quicker
      change(amend, id, { toPost: false });
      // The browser delivers only the one whose origin is the parent's.
      for (const origin of state.site.origins) browser.postToParent({ type: "yatzy-game", id, seat, record }, origin);
    },
  };

  /** @type {Map<string, AbortController>} */
  const running = new Map();
  /** @param {Need} need */
  const keyOf = ({ kind, id, part, from }) => `${nameOf(kind, id, part)} ${from} ${LIVE.includes(kind) && state.look}`;

  /** @type {(key: string, need: Need) => Promise<void>} */
  async function supply(key, need) {
    const request = new AbortController();
    running.set(key, request);
    const answer = await fetchers[need.kind](need.from === "server" ? server : device, need, request.signal).then(
      (data) => ({ data, code: undefined }),
      (error) => ({ code: codeOf(error) }),
    );
    if (request.signal.aborted) return;
    running.delete(key);
    change(() => {
      if (!needsOf(state).some((each) => keyOf(each) === key)) return;
      if (!(answer.code && noteRefusal(state, need, answer.code))) state.answers[nameOf(need.kind, need.id, need.part)] = answer;
    });
  }

  subscribe(() => {
    const needs = new Map(needsOf(state).map((need) => [keyOf(need), need]));
    for (const [key, request] of running) {
      if (needs.has(key)) continue;
      running.delete(key);
      request.abort();
    }
    for (const [key, need] of needs) if (!running.has(key)) supply(key, need);
  });
}
