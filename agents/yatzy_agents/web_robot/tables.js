// Unpacks what exporting/web_tables.py packs.

/**
 * @param {string} text
 * @returns {Promise<Int32Array>}
 */
export async function unpack(text) {
  const letters = atob(text);
  const gzipped = new Uint8Array(letters.length);
  for (let place = 0; place < letters.length; place++) gzipped[place] = letters.charCodeAt(place);
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = bytes.length / 4;
  return new Int32Array(count).map((_, place) => {
    const bits = bytes[place] | (bytes[count + place] << 8) | (bytes[2 * count + place] << 16) | (bytes[3 * count + place] << 24);
    return (bits >>> 1) ^ -(bits & 1);
  });
}

/**
 * Turns differences into their running sums, in place.
 * @param {Int32Array} steps
 */
function summed(steps) {
  for (let place = 1; place < steps.length; place++) steps[place] += steps[place - 1];
  return steps;
}

/**
 * A value for each state of a card, and the step to which the values are rounded.
 * @typedef {{ at: (state: number) => number, step: number }} Table
 */

/**
 * @param {import("./data.js").TableData} data
 * @returns {Promise<Table>}
 */
export async function unpackTable(data) {
  const { width, perUnit, weightUnit } = data;
  const packed = [data.rowSteps, data.columnSteps, data.neighbours, data.weights, data.errors];
  const [rowSteps, columnSteps, neighbours, weights, matrix] = await Promise.all(packed.map(unpack));
  const [rows, columns] = [summed(rowSteps), summed(columnSteps)];
  const height = matrix.length / width;
  const perRow = weights.length / height;
  const predicted = new Float64Array(width);
  for (let row = 1; row < height; row++) {
    predicted.fill(0);
    for (let place = row * perRow; place < (row + 1) * perRow; place++) {
      const weight = weights[place];
      const start = (row - neighbours[place]) * width;
      for (let column = 0; column < width; column++) predicted[column] += weight * matrix[start + column];
    }
    for (let column = 0; column < width; column++) matrix[row * width + column] += Math.floor(predicted[column] / weightUnit + 0.5);
  }
  for (let row = 0; row < height; row++) summed(matrix.subarray(row * width, (row + 1) * width));
  return {
    at: (state) => matrix[rows[Math.floor(state / columns.length)] * width + columns[state % columns.length]] / perUnit,
    step: 1 / perUnit,
  };
}

/** @typedef {{ starts: Int32Array, rolls: Int32Array, chances: Float64Array }} Odds */

/**
 * @param {import("./data.js").OddsData} data
 * @returns {Promise<Odds>}
 */
export async function unpackOdds(data) {
  const [starts, rolls, chances] = await Promise.all([data.starts, data.rolls, data.chances].map(unpack));
  return { starts, rolls, chances: Float64Array.from(chances, (chance) => chance / data.unit) };
}
