// A player who reads the rules or practises has not left their room. This follows it from other screens.
import { changeOf, guarded, inGame } from "./api.js";
import { button, fill, h } from "./dom.js";
import { file, underWay } from "./games.js";
import { entitle, nameOf, t } from "./language.js";

const LATELY_MS = 3 * 3600 * 1000;

function callBack(game) {
  const isDue = game.status === "finished" || (game.status === "playing" && game.turn === game.seat);
  const text = isDue && t(`call.${game.status}`, { name: nameOf(game, 1 - game.seat) });
  const close = button("ignore", "✕", () => fill("call"), { "aria-label": t("close") });
  fill("call", text && [h("a", { href: `#game/${game.id}` }, text), close]);
  if (text) entitle(text);
}

/** For the room that was last at the table, unless it is the one `shown`. */
export function keepSeatWarm(shown, signal) {
  fill("call");
  const rooms = underWay().filter((entry) => !entry.level && entry.id !== shown && entry.visited > Date.now() - LATELY_MS);
  const room = rooms.sort((a, b) => a.visited - b.visited).at(-1);
  const follow = async () => {
    let told = null;
    for (let game = await inGame(room.id, "", signal); ; game = await changeOf(game, signal)) {
      file(game);
      if (game.revision !== told) callBack(game);
      told = game.revision;
      if (game.status === "finished") return;
    }
  };
  if (room) guarded(follow, () => {}); // its own screen tells why a game cannot be had
}
