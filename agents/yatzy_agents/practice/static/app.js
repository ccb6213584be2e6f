// Chooses the screen from the address, such as #rules or #game/ID.
import { endActions, onRedraw, redraw } from "./actions.js";
import { guarded, Refusal } from "./api.js";
import { showCalls } from "./calls.js";
import { closeDialog } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { showDrill, showRetry } from "./drills.js";
import { isEmbedded, postFinishedGames } from "./embedding.js";
import { followRooms } from "./following.js";
import { showHistory } from "./history.js";
import { showHome } from "./home.js";
import { entitle, language, siteName, switchLanguage, t } from "./language.js";
import { showLesson, showLessons } from "./learn.js";
import { showDeadEnd, showNoSeat } from "./lost.js";
import { trouble } from "./notices.js";
import { inPlace, keepPlaces } from "./place.js";
import { hasNewRelease, keepPage } from "./releases.js";
import { showReview } from "./review.js";
import { showInvitation, showMovedSeat } from "./rooms.js";
import { showRules } from "./rules.js";
import { site } from "./site.js";
import { seatIn } from "./storage.js";
import { Table } from "./table.js";
import { guardTaps } from "./taps.js";

const SHORT_NAME = 6; // letters, which fit a phone's header in large type
let screen = new AbortController(); // ends the previous screen's requests and timers

function showHeader() {
  Object.assign(document.documentElement, { lang: language, dir: language === "fa" ? "rtl" : "ltr" });
  entitle();
  const toOther = () => {
    switchLanguage();
    redraw();
  };
  fill("header",
    h("h1", {}, h("a", { href: "#", dir: "auto", class: siteName().length > SHORT_NAME && "long" }, siteName())),
    h("nav", {},
      ["learn", "history", "rules"].map((name) => h("a", { href: `#${name}` }, t(`nav.${name}`))),
      button("language", t("otherLanguage"), toOther, { lang: language === "fa" ? "en" : "fa" })));
}

function show(name, id, more, signal) {
  if (name === "rules") return showRules();
  if (name === "history") return showHistory(signal);
  if (name === "learn") return id ? showLesson(id, more, signal) : showLessons(signal);
  if (name === "drill") return showDrill(id, more, signal);
  if (!id && ["join", "seat"].includes(name)) throw new Refusal("no_game");
  if (!id) return showHome(signal);
  if (name === "seat") return showMovedSeat(id, more, signal);
  if (name === "join" || (name === "game" && !seatIn(id))) return showInvitation(id, signal, name === "game");
  if (!seatIn(id)) return showNoSeat();
  if (name === "retry") return showRetry(id, more, signal);
  return name === "review" ? showReview(id, more, signal) : new Table(id, signal).open();
}

function route() {
  screen.abort();
  screen = new AbortController();
  closeDialog();
  showHeader();
  trouble();
  fill("rescue");
  fill("announcer");
  fill("main", h("p", { class: "loading" }, t("loading")));
  document.getElementById("main").removeAttribute("aria-busy");
  const [, name, id, more] = location.hash.match(/^#(\w+)(?:\/([\w-]+))?(?:\/([\w-]+))?/) ?? [];
  const { signal } = screen;
  showCalls(["game", "review"].includes(name) ? id : undefined, signal);
  // A seat's link brings a token of its own, so its refusal says nothing of the game that is stored here.
  const showRefusal = (error) => showDeadEnd(id, error, name !== "seat");
  inPlace(() => guarded(() => show(name, id, more, signal), showRefusal), signal);
}

keepPlaces();
onRedraw(route);
addEventListener("hashchange", () => {
  if (hasNewRelease()) return location.reload();
  endActions();
  scrollTo(0, 0);
  route();
  document.getElementById("main").focus({ preventScroll: true });
});
guardTaps();
route();
if (site.hasServer) followRooms();
if (isEmbedded) postFinishedGames();
keepPage();
