// A site's program, typed only by what openapi-typescript makes of /openapi.json.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.mjs";

type Schemas = components["schemas"];
type Answer<Data> = { data: Data; error?: never } | { data?: never; error: Schemas["Refused"] };

async function answer<Data>(asked: Promise<Answer<Data>>): Promise<Data> {
  const answered = await asked;
  if (answered.error) throw new Error(`${answered.error.code}: ${answered.error.detail}`);
  return answered.data;
}

function inWords(move: Schemas["Move"]): string {
  return "keep" in move ? `keep ${move.keep.join()}` : `score ${move.score}`;
}

export async function play(baseUrl: string) {
  const api = createClient<paths>({ baseUrl });
  const position = { dice: "61616", rolls_left: 2 };
  const robots = await answer(api.POST("/api/v1/move", { body: { position } }));

  const { token, game } = await answer(api.POST("/api/v1/games", { body: { level: "easy" } }));
  const seat = {
    params: { path: { game_id: game.id } },
    headers: { authorization: `Bearer ${token}` },
  };
  const body = { step: game.step, move: { keep: game.dice.slice(0, 2) } };
  await answer(api.POST("/api/v1/games/{game_id}/moves", { ...seat, body }));

  // Only a 204 has no game, and it answers only a request that names a `known` revision.
  const seen = await answer(api.GET("/api/v1/games/{game_id}", seat));
  const record = await answer(api.GET("/api/v1/games/{game_id}/record", seat));
  const review = await answer(api.GET("/api/v1/games/{game_id}/review", seat));
  const lessons = await answer(api.GET("/api/v1/lessons"));
  return {
    robot: inWords(robots.move),
    step: seen?.step,
    steps: record.steps.filter((step) => inWords(step.move) === inWords(body.move)).length,
    decisions: review.decisions.filter((each) => each.cost >= 0 && each.grade.length > 0).length,
    lesson: lessons.boxes[0].answer.total,
  };
}

export function recordsGoBack(record: Schemas["GameRecord"]): Schemas["StrengthRequest"] {
  return { records: [record], seat: 0 };
}

// @ts-expect-error A move needs its position, so the types are not merely `any`.
export const withoutPosition: Schemas["MoveRequest"] = { level: "easy" };
