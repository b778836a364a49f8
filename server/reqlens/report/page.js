"use strict";

const PAGE = 200;
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const isMissing = (status) => !isCovered(status) && status !== "not needed";
const firstWord = (status) => status.split(" ")[0];
const isCovered = (status) => status === "yes" || status === "through children";

/** Strings become text nodes, so nothing from the workspace is ever parsed as HTML. */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const badge = (status) => make("span", `badge is-${firstWord(status)}`, status);
const idOf = (artifact) => make("span", "id", artifact.label);
const quiet = (text) => make("div", "quiet", text);

const artifacts = data.artifacts.map((artifact) => ({ ...artifact, links: [] }));
for (const link of data.links) {
  artifacts[link.source].links.push({ ...link, partner: artifacts[link.target], isDown: true });
  artifacts[link.target].links.push({ ...link, partner: artifacts[link.source], isDown: false });
}

function textOf(artifact) {
  const isCode = ["code", "test", "stub"].includes(artifact.kind);
  return make("pre", isCode ? "" : "prose", artifact.text || artifact.title);
}

function linkDetail(link) {
  const role = link.isDown ? link.role : "traces to";
  const line = make("summary", "", badge(link.state), ` ${role}: `, idOf(link.partner), ` ${link.partner.title}`);
  const about = quiet(`${link.partner.location} · ${link.evidence}`);
  const changes = link.changes.flatMap(([summary, lines]) => [
    make("p", "is-stale", summary),
    lines.length ? make("pre", "", ...lines.map((x) => make("div", x[0] === "-" ? "went" : "came", x))) : "",
  ]);
  const details = make("details", "", line, about, ...changes, textOf(link.partner));
  details.open = link.state === "stale";
  return details;
}

function side(artifact) {
  return make("div", "", make("h3", "", artifact.label), quiet(artifact.location), textOf(artifact));
}

function detail(artifact) {
  const links = artifact.links.map(linkDetail);
  if (links.length === 1) links[0].open = true;
  const list = make("div", "", make("h3", "", "Links"), ...(links.length ? links : [quiet("None.")]));
  return make("div", "ends", side(artifact), list);
}

function searchText(...some) {
  return some.map((a) => `${a.label} ${a.title} ${a.location} ${a.text}`).join(" ");
}

const partnerNames = (artifact) => artifact.links.map((x) => `${x.partner.label} ${x.partner.location}`).join(" ");
const hasState = (artifact, state) => artifact.links.some((link) => link.state === state);

const views = {
  Requirements: {
    columns: [["Requirement", 28], ["Title", 38], ["Implemented", 13], ["Tested", 13], ["Links", 8]],
    rows: data.coverage.map(([at, implemented, tested]) => ({ artifact: artifacts[at], implemented, tested })),
    cells: ({ artifact, implemented, tested }) =>
      [idOf(artifact), artifact.title, badge(implemented), badge(tested), String(artifact.links.length)],
    text: ({ artifact }) => `${searchText(artifact)} ${partnerNames(artifact)}`,
    detail: ({ artifact }) => detail(artifact),
    filters: {
      "Not implemented": (row) => isMissing(row.implemented),
      "Not tested": (row) => isMissing(row.tested),
      "Implemented and tested": (row) => isCovered(row.implemented) && isCovered(row.tested),
      "With stale links": (row) => hasState(row.artifact, "stale"),
      "With unreviewed links": (row) => row.artifact.links.some((link) => !link.isReviewed),
      "With disputed links": (row) => hasState(row.artifact, "disputed"),
    },
  },
  "Code and tests": {
    columns: [["Artifact", 32], ["Kind", 8], ["Location", 30], ["Traces to", 30]],
    rows: artifacts.filter((a) => a.links.length && a.kind !== "requirement" && a.kind !== "use-case"),
    cells: (a) => [idOf(a), a.kind, quiet(a.location), make("div", "", ...a.links.map((x) => make("div", "", idOf(x.partner), " ", badge(x.state))))],
    text: (a) => `${searchText(a)} ${partnerNames(a)}`,
    detail,
    filters: {
      Code: (a) => a.kind === "code",
      Tests: (a) => a.kind === "test",
      "With stale links": (a) => hasState(a, "stale"),
    },
  },
  Faults: {
    columns: [["Rule", 14], ["Location", 30], ["Message", 56]],
    rows: data.faults,
    cells: ([rule, location, message]) => [rule, quiet(location), message],
    text: (fault) => fault.join(" "),
    filters: Object.fromEntries(data.faults.map(([rule]) => [rule, (fault) => fault[0] === rule])),
  },
};
if (data.external.length) {
  views["External ids"] = {
    columns: [["Id, kept elsewhere", 30], ["Cited by", 40], ["Location", 30]],
    rows: data.external,
    cells: ([label, by, location]) => [idOf({ label }), by, quiet(location)],
    text: (citation) => citation.join(" "),
    filters: {},
  };
}
if (data.leftOut.length) {
  views["Left out"] = {
    columns: [["Item", 30], ["Location", 30], ["Why it needs no coverage", 40]],
    rows: data.leftOut,
    cells: ([label, location, why]) => [idOf({ label }), quiet(location), why],
    text: (item) => item.join(" "),
    filters: {},
  };
}
if (data.suggestions.length) {
  views["Suggestions (not evidence)"] = {
    columns: [["Requirement", 45], ["Likely partner", 45], ["Likelihood", 10]],
    rows: data.suggestions.map(([source, target, p]) => [artifacts[source], artifacts[target], p]),
    cells: ([source, target, p]) => [idOf(source), idOf(target), `${Math.min(99, Math.round(100 * p))}%`],
    text: ([source, target]) => searchText(source, target),
    detail: ([source, target]) => make("div", "ends", side(source), side(target)),
    filters: {},
  };
}

function coverageCard(title, column) {
  const statuses = ["yes", "through children", "partial", "stale", "no"];
  const counts = statuses.map((status) => data.coverage.filter((row) => row[column] === status).length);
  const [covered, total] = [counts[0] + counts[1], counts.reduce((a, b) => a + b)];
  const bar = make("div", "bar");
  const legend = make("div", "legend quiet");
  statuses.forEach((status, at) => {
    const fill = `fill-${firstWord(status)}`;
    bar.appendChild(make("div", fill)).style.flexGrow = counts[at];
    if (counts[at]) legend.append(make("span", "", make("i", `swatch ${fill}`), `${status} ${counts[at]}`), " ");
  });
  const figure = make("span", "figure", `${total ? Math.floor((100 * covered) / total) : 0}%`);
  return make("div", "card", figure, `${title}: ${covered} of ${total}`, bar, legend);
}

function linksCard() {
  const count = (state) => `${data.links.filter((link) => link.state === state).length} ${state}`;
  const figure = make("span", "figure", String(data.links.length));
  const lines = [["declared", "accepted"], ["stale", "disputed", "inactive"]].map((some) => quiet(some.map(count).join(" · ")));
  return make("div", "card", figure, "links", ...lines);
}

let view;
let matches = [];
let shown = 0;
const searchTexts = new Map();

function tableRow(row) {
  const element = make("tr", "", ...view.cells(row).map((cell) => make("td", "", cell)));
  if (!view.detail) return element;
  element.tabIndex = 0;
  element.ariaExpanded = "false";
  element.onclick = () => {
    const isOpen = element.ariaExpanded === "true";
    element.ariaExpanded = String(!isOpen);
    if (isOpen) return element.nextSibling.remove();
    const cell = make("td", "", view.detail(row));
    cell.colSpan = view.columns.length;
    element.after(make("tr", "detail", cell));
  };
  element.onkeydown = (event) => event.key === "Enter" && element.click();
  return element;
}

function showMore(count = PAGE) {
  byId("rows").append(...matches.slice(shown, shown + count).map(tableRow));
  shown += count;
  byId("more").hidden = shown >= matches.length;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const passes = view.filters[byId("filter").value] ?? (() => true);
  const has = (row, word) => {
    if (!searchTexts.has(row)) searchTexts.set(row, view.text(row).toLowerCase());
    return searchTexts.get(row).includes(word);
  };
  matches = view.rows.filter((row) => passes(row) && words.every((word) => has(row, word)));
  byId("count").textContent = `${matches.length} of ${view.rows.length}`;
  byId("rows").replaceChildren();
  shown = 0;
  showMore();
}

function select(name) {
  view = views[name];
  for (const tab of byId("tabs").children) tab.ariaSelected = String(tab.value === name);
  byId("filter").replaceChildren(...["All", ...Object.keys(view.filters)].map((x) => make("option", "", x)));
  const headers = view.columns.map(([title, width]) => {
    const header = make("th", "", title);
    header.style.width = `${width}%`;
    return header;
  });
  byId("head").replaceChildren(make("tr", "", ...headers));
  search();
}

document.querySelector("header").append(...data.notes.map((note) => make("p", "is-stale", note)));
byId("summary").append(coverageCard("implemented", 1), coverageCard("tested", 2), linksCard());
for (const name of Object.keys(views)) {
  const tab = make("button", "", name === "Faults" ? `Faults (${data.faults.length})` : name);
  Object.assign(tab, { value: name, role: "tab", onclick: () => select(name) });
  byId("tabs").append(tab);
}
byId("search").oninput = byId("filter").onchange = search;
byId("more").onclick = () => showMore();
window.onbeforeprint = () => showMore(matches.length);
select("Requirements");
