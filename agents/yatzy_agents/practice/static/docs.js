// Shows the OpenAPI description, with nothing from other hosts.
import { fill, h } from "./dom.js";

function schema(label, part) {
  const found = part?.content?.["application/json"].schema;
  return found && h("details", {}, h("summary", {}, label), h("pre", {}, JSON.stringify(found, null, 2)));
}

const { paths } = await (await fetch("openapi.json")).json();
fill("main", h("div", { class: "narrow" }, Object.entries(paths).map(([path, methods]) =>
  Object.entries(methods).map(([method, route]) =>
    h("section", { class: "panel" },
      h("h2", {}, `${method.toUpperCase()} ${path}`),
      h("p", {}, route.description),
      schema("Request", route.requestBody),
      Object.entries(route.responses).map(([status, answer]) => schema(`Answer ${status}`, answer)))))));
