/** All about one artifact. */
/** @import { Artifact, Link } from "./data.js" */
import { addressOf } from "./address.js";
import { chain } from "./chain.js";
import { anchor, badge, make, quiet, rendered } from "./dom.js";
import { linkTable, linkTo, statusOf } from "./links.js";
import { cases, data } from "./model.js";

/** As it is printed in the record. @param {Artifact} artifact */
export function entryOf(artifact) {
  const heading = make("h3", "", make("span", "id", artifact.label), ` ${artifact.title}`);
  return make("article", "entry", heading, factsOf(artifact), textOf(artifact), linkTable(artifact));
}

/** @param {Artifact} artifact */
export function pageOf(artifact) {
  const own = [...artifact.up, ...artifact.down];
  const excerpts = artifact.down.filter(({ target }) => target.code).map(({ target }) => excerpt(target, own.length <= 3));
  return [
    make("h2", "", make("span", "id", artifact.label), ` ${artifact.title}`),
    factsOf(artifact),
    textOf(artifact),
    ...(own.some((link) => link.role !== "relates") ? [make("h3", "", "Chain"), chain(artifact)] : []),
    make("h3", "", "Links"),
    linkTable(artifact),
    ...own.flatMap(changesOf),
    ...(excerpts.length ? [make("h3", "", "Code and tests"), ...excerpts] : []),
  ];
}

/** @param {Artifact} artifact */
function factsOf(artifact) {
  const { requirement: row, unit, whyLeftOut } = artifact;
  /** @type {[string, Node | string | undefined][]} */
  const facts = [[artifact.kind, artifact.location], ["needs no coverage:", whyLeftOut]];
  if (row) {
    const { level, component } = row;
    facts.push(["implemented", statusOf(row, 0)], ["tested", statusOf(row, 1)]);
    facts.push(["level", anchor(addressOf("requirements", { level }), level)]);
    facts.push(["component", component === artifact.path ? "" : anchor(addressOf("requirements", { level, component }), component)]);
    data.attributes.forEach((name, index) => facts.push([name, row.attributes[index]]));
  }
  if (unit) {
    const around = unit.links.filter(({ target }) => target !== artifact).map(({ target }) => target);
    facts.push(["traced", make("span", "", badge(unit.traced), [...new Set(around)].flatMap((whole) => [" ", linkTo(whole)]))]);
    const results = new Set(cases.filter(({ test }) => test === artifact).map(({ result }) => result));
    facts.push(["cases", results.size ? make("span", "", [...results].map((result) => badge(result))) : ""]);
  }
  return make("p", "facts", facts.map(([name, value]) => (value ? make("span", "", make("span", "quiet", `${name} `), value) : "")));
}

/** @param {Artifact} artifact */
function textOf({ text, code, markers = [] }) {
  if (!code) return text?.length ? make("div", "prose", text.map(rendered)) : "";
  const lines = code.flatMap(([number, line], index) => {
    const element = make("div", markers.includes(number) ? "marker" : "", line || " ");
    element.dataset.line = String(number);
    return index && code[index - 1]?.[0] !== number - 1 ? [quiet("⋮"), element] : [element];
  });
  return make("pre", "code", lines);
}

/** @param {Artifact} unit @param {boolean} isOpen */
function excerpt(unit, isOpen) {
  const details = make("details", "", make("summary", "", make("span", "id", unit.label), ` ${unit.location}`), textOf(unit));
  details.open = isOpen;
  return details;
}

/** @param {Link} link */
function changesOf(link) {
  return link.changes.filter(([, lines]) => lines.length).flatMap(([summary, lines]) => [
    make("p", "weak", `${link.source.label} → ${link.target.label}: ${summary}`),
    make("pre", "", lines.map((line) => make("div", line.startsWith("-") ? "went" : "came", line))),
  ]);
}
