// What Python put in index.html: the site's own settings, and the robot's levels.

/**
 * `means` are the levels' targets, and the optimum. A weak robot's own means may be lower.
 * @type {{
 *   name: Record<string, string>, language: string | null, strength: string | number | null,
 *   origins: string[], hasServer: boolean, means: Record<string, number>,
 *   strengths: [number, number] | null, recentGames: number,
 *   robotsMeans: Record<string, number>, playsToWin: boolean,
 * }}
 */
export const site = JSON.parse(String(document.getElementById("site")?.textContent));

/**
 * The level whose mean is nearest.
 * @param {number} mean
 */
export const nearestLevel = (mean) =>
  Object.keys(site.means).reduce((a, b) => (Math.abs(site.means[a] - mean) <= Math.abs(site.means[b] - mean) ? a : b));
