// The package's entry. The tables are a module of their own, so that a bundler can load them late.
import { robotFrom } from "./robot.js";

/** @type {Promise<import("./index.js").Robot> | undefined} */
let loading;

/** @type {typeof import("./index.js").loadRobot} */
export function loadRobot() {
  loading ??= import("./data.js").then((data) => robotFrom(data.default));
  return loading;
}
