// A site's program, typed only by what openapi-typescript makes of /openapi.json.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.mjs";

type Schemas = components["schemas"];

function answer<Data>({ data, error }: { data?: Data; error?: Schemas["Refused"] }): Data {
  if (data === undefined) throw new Error(error ? `${error.code}: ${error.detail}` : "no answer");
  return data;
}

function inWords(move: Schemas["Move"]): string {
  return "keep" in move ? `keep ${move.keep.join()}` : `score ${move.score}`;
}

export async function play(baseUrl: string) {
  const api = createClient<paths>({ baseUrl });
  const position: Schemas["TypedPosition"] = { dice: "61616", rolls_left: 2 };
  const robots = answer(await api.POST("/api/v1/move", { body: { position } }));

  const { token, game } = answer(await api.POST("/api/v1/games", { body: { level: "easy" } }));
  const seat = {
    params: { path: { game_id: game.id } },
    headers: { authorization: `Bearer ${token}` },
  };
  const body = { step: game.step, move: { keep: game.dice.slice(0, 2) } };
  answer(await api.POST("/api/v1/games/{game_id}/moves", { ...seat, body }));

  const seen = answer(await api.GET("/api/v1/games/{game_id}", seat));
  const record = answer(await api.GET("/api/v1/games/{game_id}/record", seat));
  const review = answer(await api.GET("/api/v1/games/{game_id}/review", seat));
  const lessons = answer(await api.GET("/api/v1/lessons"));
  return {
    robot: inWords(robots.move),
    step: seen.step,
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
