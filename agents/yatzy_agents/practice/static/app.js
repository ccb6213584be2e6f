// Chooses the screen from the address, such as #rules or #game/ID.
import { guarded } from "./api.js";
import { closeDialog } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { showDrill, showRetry } from "./drills.js";
import { showHistory } from "./history.js";
import { showHome } from "./home.js";
import { entitle, language, switchLanguage, t } from "./language.js";
import { showLesson, showLessons } from "./learn.js";
import { showDeadEnd } from "./lost.js";
import { trouble } from "./notices.js";
import { keepSeatWarm } from "./presence.js";
import { showReview } from "./review.js";
import { showInvitation, showMovedSeat } from "./rooms.js";
import { showRules } from "./rules.js";
import { seatIn } from "./storage.js";
import { Table } from "./table.js";
import { guardTaps } from "./taps.js";

let screen = new AbortController(); // ends the previous screen's requests and timers

function showHeader() {
  Object.assign(document.documentElement, { lang: language, dir: language === "fa" ? "rtl" : "ltr" });
  entitle();
  const toOther = () => {
    switchLanguage();
    route();
  };
  fill("header",
    h("h1", {}, h("a", { href: "#" }, t("title"))),
    h("nav", {},
      ["learn", "history", "rules"].map((name) => h("a", { href: `#${name}` }, t(`nav.${name}`))),
      button("language", t("otherLanguage"), toOther, { lang: language === "fa" ? "en" : "fa" })));
}

function show(name, id, more, signal) {
  if (name === "rules") return showRules();
  if (name === "history") return showHistory(signal);
  if (name === "learn") return id ? showLesson(id, Number(more ?? 0), signal) : showLessons();
  if (name === "drill") return showDrill(signal);
  if (!id) return showHome(signal);
  if (name === "seat") return showMovedSeat(id, more, signal);
  if (name === "join" || !seatIn(id)) return showInvitation(id, signal);
  if (name === "retry") return showRetry(id, more, signal);
  return name === "review" ? showReview(id, more, signal) : new Table(id, signal).open();
}

function route() {
  screen.abort();
  screen = new AbortController();
  closeDialog();
  showHeader();
  trouble();
  fill("main", h("p", { class: "loading" }, t("loading")));
  document.getElementById("main").removeAttribute("aria-busy");
  const [, name, id, more] = location.hash.match(/^#(\w+)(?:\/([\w-]+))?(?:\/([\w-]+))?/) ?? [];
  guarded(() => show(name, id, more, screen.signal), (error) => showDeadEnd(id, error));
  keepSeatWarm(id, screen.signal);
}

addEventListener("hashchange", () => {
  route();
  scrollTo(0, 0);
  document.getElementById("main").focus({ preventScroll: true });
});
guardTaps();
route();

navigator.serviceWorker?.register("worker.js").then(async () => {
  const files = performance.getEntriesByType("resource").map((entry) => entry.name);
  const { active } = await navigator.serviceWorker.ready;
  active.postMessage([...new Set(["./", ...files.filter((name) => name.includes("/static/"))])]);
}, () => {});
