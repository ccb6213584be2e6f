// The course of a reviewed game, as the table's review and the replay page both draw it.
// It imports nothing, since the replay page holds it inline.

/**
 * What the graph reads of `yatzy review --json`.
 * @typedef {{ seat: number, grade: string, luck: number, cost: number, expected_total: number,
 *   win_chance?: number, best_win_chance?: number, win_chance_against?: string }} Decision
 * @typedef {{ finished: boolean, optimum: number, players: { total: number }[], decisions: Decision[] }} Review
 * @typedef {ReturnType<typeof courseOf>} Course
 */

/** @type {Record<string, number>} */
const MARK_SIZES = { inaccuracy: 2, mistake: 3.5, blunder: 5 };
const MARGIN = 4; // points above and below a curve of totals

/**
 * How the game stood for a seat before and after each decision, if that decision tells.
 * Against a weaker robot, the two seats' chances assume different opponents, so only the seat's own tell.
 * @param {Review} review
 * @param {number} own
 */
function standings({ decisions, players, optimum }, own) {
  const isShared = decisions.every((each) => ["champion", "perfect"].includes(String(each.win_chance_against)));
  const totals = players.map(() => optimum);
  return decisions.map(({ seat, cost, expected_total: total, win_chance: after, best_win_chance: before = 0 }) => {
    if (after !== undefined) return seat === own ? { before, after } : isShared ? { before: 1 - before, after: 1 - after } : undefined;
    totals[seat] = total;
    const lead = totals[own] - (totals[1 - own] ?? 0);
    return { before: lead + (seat === own ? cost : -cost), after: lead };
  });
}

/**
 * The roll that moved a game most towards its winner. The swing between two decisions that tell is
 * shared out among the rolls and mistakes between them, by the points that each gave the winner.
 * @param {Decision[]} decisions
 * @param {({ before: number, after: number } | undefined)[]} stood
 * @param {(seat: number) => number} towards 1 for the winner's seat, and -1 for the loser's
 * @param {number} own
 */
function decisiveRoll(decisions, stood, towards, own) {
  /** @type {{ swing: number, roll?: number }} */
  let best = { swing: 0 };
  /** @type {{ after: number, points: number, luck: number, roll?: number } | undefined} */
  let stretch;
  for (const [place, now] of stood.entries()) {
    const { seat = own, luck: rolled = 0, cost = 0 } = decisions[place] ?? {};
    const luck = Math.max(towards(seat) * rolled, 0);
    if (stretch) stretch.points += luck + (!now && towards(seat) < 0 ? cost : 0);
    if (stretch && luck > stretch.luck) Object.assign(stretch, { luck, roll: place });
    if (!now) continue;
    const reached = Math.min(towards(own) * now.before, towards(own) * now.after); // less what its move threw away
    const swing = stretch?.luck ? ((reached - towards(own) * stretch.after) * stretch.luck) / stretch.points : 0;
    if (swing > best.swing) best = { swing, roll: stretch?.roll };
    stretch = { after: now.after, points: 0, luck: 0 };
  }
  return best.roll;
}

/**
 * For one seat, a height after each decision and one for the end: its chance of winning, or else its
 * expected lead, or in a solo game its expected total. Marks and the `decisive` roll are places among those.
 * @param {Review} review
 * @param {number} own
 */
export function courseOf(review, own) {
  const { decisions, players, finished, optimum } = review;
  const measure = decisions[0]?.win_chance !== undefined ? "chance" : players.length > 1 ? "lead" : "total";
  const result = finished && players.length > 1 ? Math.sign(players[own].total - players[1 - own].total) : undefined;
  const stood = standings(review, own);
  const last = stood.filter(Boolean).pop()?.after ?? { chance: 0.5, lead: 0, total: optimum }[measure];
  const end = measure === "chance" && result !== undefined ? (result + 1) / 2 : last;
  stood.push({ before: end, after: end });

  const told = stood.flatMap((each, place) => (each ? [{ ...each, place }] : []));
  const heights = stood.map((each, place) => {
    const next = told.findIndex((later) => later.place >= place);
    const [from, to] = [told[next - 1], told[next]];
    return each?.after ?? (from ? from.after + ((to.before - from.after) * (place - from.place)) / (to.place - from.place) : to.before);
  });
  const reach = Math.ceil((Math.max(...heights.map(Math.abs)) + MARGIN) / 10) * 10;
  const [low, high] = { chance: [0, 1], lead: [-reach, reach], total: [Math.min(...heights) - MARGIN, Math.max(...heights) + MARGIN] }[measure];
  return {
    measure, heights, low, high,
    marks: decisions.flatMap(({ seat, grade }, place) => (grade in MARK_SIZES ? [{ place, isOwn: seat === own, size: MARK_SIZES[grade] }] : [])),
    decisive: result ? decisiveRoll(decisions, stood, (seat) => (seat === own ? result : -result), own) : undefined,
  };
}

/**
 * Each page gives it colours by its classes. The marks differ in shape too.
 * @template Drawn
 * @param {(tag: string, attributes: Record<string, unknown>, ...children: (Drawn | string)[]) => Drawn} h makes an element
 * @param {Course} course
 * @param {{ title: string, tick: (height: number) => string, legend: Record<"own" | "other" | "decisive", string> }} words
 */
export function graph(h, { measure, heights, low, high, marks, decisive }, { title, tick, legend }) {
  const points = heights.map((height, place) => [(100 * place) / Math.max(heights.length - 1, 1), (100 * (high - height)) / (high - low)].map((each) => each.toFixed(1)));
  /** @type {(kind: string, size: number, at: string[]) => Drawn} */
  function mark(kind, size, [x, y]) {
    const reach = 1.3 * size;
    const shape = kind === "other" ? h("path", { d: `M0 ${-reach}L${reach} 0L0 ${reach}L${-reach} 0z` }) : h("circle", { r: size });
    return h("svg", { class: `mark ${kind}`, x: `${x}%`, y: `${y}%`, overflow: "visible" }, shape);
  }
  const kinds = /** @type {const} */ (["own", "other", "decisive"]).filter((kind) => (kind === "decisive" ? decisive !== undefined : kind === "own" || measure !== "total"));
  return h("div", { class: "graph" },
    h("div", { class: "plot", dir: "ltr" },
      h("div", { class: "ticks" }, ...[high, (low + high) / 2, low].map((height) => h("bdi", {}, tick(height)))),
      h("svg", { class: "curve", role: "img", "aria-label": title, overflow: "visible" },
        h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", overflow: "visible" },
          h("polygon", { class: "area", points: `0,50 ${points.join(" ")} 100,50` }),
          h("path", { class: "middle", d: "M0 50H100", "vector-effect": "non-scaling-stroke" }),
          h("polyline", { class: "course", points: points.join(" "), "vector-effect": "non-scaling-stroke" })),
        ...(decisive === undefined ? [] : [mark("decisive", 9, points[decisive])]),
        ...marks.map(({ place, isOwn, size }) => mark(isOwn ? "own" : "other", size, points[place])))),
    h("div", { class: "legend" },
      ...kinds.map((kind) => h("span", {}, h("svg", { width: 16, height: 16, "aria-hidden": true }, mark(kind, kind === "decisive" ? 6.5 : 4.5, ["50", "50"])), h("span", {}, legend[kind])))));
}
