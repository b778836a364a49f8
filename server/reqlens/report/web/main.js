/** Shows what the address names. */
import { addressOf, here, ITEM } from "./address.js";
import { pageOf } from "./artifact.js";
import { anchor, byId, make, numeral } from "./dom.js";
import { artifactsById } from "./model.js";
import { record } from "./record.js";
import { cards, levelTable } from "./summary.js";
import { tabs } from "./tabs.js";

const OVERVIEW = "overview";
const view = byId("view");
const pageTitle = document.title;

function navigate() {
  const { tab: name, filter } = here();
  const tab = tabs.get(name);
  const id = filter.get("id") ?? "";
  const artifact = artifactsById.get(id);
  view.replaceChildren();
  if (tab) tab.show(view)(filter);
  else if (name !== ITEM) view.append(...cards(), ...levelTable());
  else view.append(...(artifact ? pageOf(artifact) : [make("p", "", `This report has nothing called ${id}.`)]));
  const current = addressOf(tab || name === ITEM ? name : OVERVIEW);
  for (const link of byId("tabs").children) link.ariaCurrent = link.getAttribute("href") === current ? "page" : null;
  document.title = [tab?.title ?? artifact?.label, pageTitle].filter(Boolean).join(" · ");
}

/** Back returns to the link that was followed. @param {MouseEvent} event */
function rememberPlace({ target }) {
  const link = target instanceof Element ? target.closest("a") : null;
  if (link) history.replaceState([scrollY, [...view.querySelectorAll("a")].indexOf(link)], "");
}

function restorePlace() {
  /** @type {unknown} */
  const state = history.state;
  const [top = 0, link = -1] = Array.isArray(state) ? state.map(Number) : [];
  (view.querySelectorAll("a")[link] ?? view).focus({ preventScroll: true });
  scrollTo({ top });
}

byId("tabs").append(
  anchor(addressOf(OVERVIEW), "Overview"),
  ...[...tabs].map(([name, { title, count }]) => anchor(addressOf(name), make("span", "", title, make("small", "", numeral(count))))),
);
history.scrollRestoration = "manual";
addEventListener("click", rememberPlace);
addEventListener("hashchange", () => {
  navigate();
  restorePlace();
});
addEventListener("beforeprint", () => {
  const { isExtract, content } = record();
  document.body.className = isExtract ? "extract" : "";
  byId("record").replaceChildren(...content);
});
addEventListener("afterprint", () => { byId("record").replaceChildren(); });
navigate();
