// A bot in JavaScript. Judge it with: yatzy evaluate "cmd:node examples/bot.js" --games 200
//
// It reads one line of JSON for each decision, and writes one: a move from `legal_moves`.
// Anything else that it has to say goes to standard error.

const UPPER = ["ones", "twos", "threes", "fours", "fives", "sixes"];

// It chases the commonest face, and knows only the boxes that this fills.
function choose({ dice, rolls_left: rollsLeft }, legalMoves) {
  const count = (face) => dice.filter((die) => die === face).length;
  const face = dice.reduce((best, die) => (count(die) >= count(best) ? die : best));
  const alike = count(face);
  if (rollsLeft > 0 && alike < 5) return { keep: Array(alike).fill(face) };

  const boxes = legalMoves.filter((move) => move.score).map((move) => move.score);
  const wishes = [
    alike === 5 && "yatzy",
    alike >= 3 && UPPER[face - 1],
    alike >= 4 && "four_of_a_kind",
    alike === 3 && new Set(dice).size === 2 && "full_house",
    alike >= 3 && "three_of_a_kind",
    "chance",
    "large_straight",
    "small_straight",
  ];
  return { score: wishes.find((box) => boxes.includes(box)) ?? boxes[0] };
}

// import() works whichever "type" your package.json has.
import("node:readline").then(async ({ createInterface }) => {
  for await (const line of createInterface({ input: process.stdin })) {
    const { position, legal_moves: legalMoves } = JSON.parse(line);
    console.log(JSON.stringify(choose(position, legalMoves)));
  }
});
