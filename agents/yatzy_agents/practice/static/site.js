// What Python put in index.html: the site's own settings, and the robot's levels.

/**
 * @type {{
 *   name: Record<string, string>, language: string | null, strength: string | number | null,
 *   origins: string[], hasServer: boolean, means: Record<string, number>,
 *   strengths: [number, number] | null, recentGames: number,
 * }}
 */
export const site = JSON.parse(String(document.getElementById("site")?.textContent));

/**
 * The level whose mean is nearest.
 * @param {number} mean
 */
export const nearestLevel = (mean) =>
  Object.keys(site.means).reduce((a, b) => (Math.abs(site.means[a] - mean) <= Math.abs(site.means[b] - mean) ? a : b));
