// Chooses the screen from the address: #game/ID, #review/ID, #history, #rules, or the start.
import { guarded } from "./api.js";
import { button, fill, h, trouble } from "./dom.js";
import { showHistory } from "./history.js";
import { showHome, showInvitation } from "./home.js";
import { language, switchLanguage, t } from "./language.js";
import { showReview } from "./review.js";
import { showRules } from "./rules.js";
import { seatIn } from "./storage.js";
import { Table } from "./table.js";

let screen = new AbortController(); // ends the previous screen's requests and timers

function showHeader() {
  Object.assign(document.documentElement, { lang: language, dir: language === "fa" ? "rtl" : "ltr" });
  document.title = t("title");
  const toOther = () => {
    switchLanguage();
    route();
  };
  fill("header",
    h("h1", {}, h("a", { href: "#" }, t("title"))),
    h("nav", {},
      h("a", { href: "#history" }, t("history")),
      h("a", { href: "#rules" }, t("rules")),
      button("language", t("otherLanguage"), toOther, { lang: language === "fa" ? "en" : "fa" })));
}

function route() {
  screen.abort();
  screen = new AbortController();
  document.querySelector("dialog")?.close();
  showHeader();
  trouble();
  fill("main");
  const [, name, id] = location.hash.match(/^#(\w+)(?:\/([\w-]+))?/) ?? [];
  guarded(() => {
    if (name === "rules") return showRules();
    if (name === "history") return showHistory();
    if (!id) return showHome();
    if (!seatIn(id)) return showInvitation(id, route);
    return name === "review" ? showReview(id, screen.signal) : new Table(id, screen.signal).open();
  });
}

addEventListener("hashchange", () => {
  route();
  document.getElementById("main").focus();
});
route();

navigator.serviceWorker?.register("worker.js").then(async () => {
  const files = performance.getEntriesByType("resource").map((entry) => entry.name);
  const { active } = await navigator.serviceWorker.ready;
  active.postMessage([...new Set(["./", ...files.filter((name) => name.includes("/static/"))])]);
}, () => {});
