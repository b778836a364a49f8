/** Coverage in figures. Each is a link to the rows that it counts. */
/** @import { Column, Requirement } from "./data.js" */
import { addressOf } from "./address.js";
import { anchor, lookOf, make, numeral, quiet, table } from "./dom.js";
import { data, grouped, isCovered, isMissing, links, requirements, units } from "./model.js";

export const COLUMNS = /** @type {const} */ ([[0, "implemented"], [1, "tested"]]);
const ORDER = ["good", "weak", "bad", "plain"];

/**
 * @param {string[]} statuses
 * @param {(status: string) => string} addressOfStatus
 */
export function share(statuses, addressOfStatus) {
  const covered = statuses.filter(isCovered).length;
  const wanted = covered + statuses.filter(isMissing).length;
  const counts = [...grouped(statuses, String)].sort(([a], [b]) => ORDER.indexOf(lookOf(a)) - ORDER.indexOf(lookOf(b)) || b.localeCompare(a));
  const parts = counts.filter(([status]) => lookOf(status) !== "plain").map(([status, { length }]) => {
    const part = make("div", status === "no" ? "" : lookOf(status));
    part.style.flexGrow = String(length);
    return part;
  });
  const legend = counts.map(([status, { length }]) => anchor(addressOfStatus(status), `${numeral(length)} ${status}`));
  const figure = make("b", "figure", wanted ? `${Math.floor((100 * covered) / wanted)}%` : "–");
  const counted = wanted ? ` ${numeral(covered)} of ${numeral(wanted)}` : "";
  return make("div", "share", figure, counted, make("div", "bar", parts), make("div", "legend", legend));
}

/** @param {Requirement[]} rows @param {Record<string, string>} filter */
function coverageOf(rows, filter) {
  return COLUMNS.map(([column, name]) =>
    share(rows.map((row) => row.statuses[column]), (status) => addressOf("requirements", { ...filter, [name]: status })));
}

/** @param {string} title @param {Node | undefined} content */
const card = (title, content) => make("section", "card", make("h3", "", title), content ?? "");

export function cards() {
  const [implemented, tested] = coverageOf(requirements, {});
  const [code, tests] = ["code", "test"].map((kind) => {
    const statuses = units.filter(({ artifact }) => artifact.kind === kind).map(({ traced }) => traced);
    return share(statuses, (traced) => addressOf("code", { kind, traced }));
  });
  const states = [...grouped(links, (link) => link.state)];
  const counts = states.map(([state, { length }]) => anchor(addressOf("links", { state }), `${numeral(length)} ${state}`));
  const faults = data.faults.filter(([weight]) => weight === "fault").length;
  const gate = anchor(addressOf("faults"), faults ? `${numeral(faults)} fail the gate` : "none fails the gate");
  return [
    make("div", "cards", card("Implemented", implemented), card("Tested", tested), card("Code traced", code), card("Tests traced", tests)),
    make("p", "legend", "Links: ", counts.length ? counts : "none"),
    make("p", "legend", "Faults: ", gate, data.excused ? `${numeral(data.excused)} excused by the baseline` : ""),
    make("p", "", "Only declared and accepted links count as evidence, and only while they are not stale. ", data.meaningOfTested),
    ...data.notes.map((note) => make("p", "weak", note.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part)))),
  ];
}

export function levelTable() {
  const byLevel = grouped(requirements, (row) => row.level);
  const groups = data.levels.flatMap(([level, below, needs]) => {
    const rows = byLevel.get(level) ?? [];
    const about = [below.length ? `above ${below.join("; ")}` : "", needs ? `needs ${needs.join(", ") || "nothing"}` : ""];
    const name = make("div", "", make("b", "", anchor(addressOf("requirements", { level }), level)), about.map((text) => quiet(text)));
    const components = [...grouped(rows, (row) => row.component)].sort(([a], [b]) => a.localeCompare(b));
    const parts = components.map(([component, own]) => {
      const link = anchor(addressOf("requirements", { level, component }), component);
      return { name: make("div", "component", link), count: own.length, shares: coverageOf(own, { level, component }) };
    });
    return rows.length ? [{ name, count: rows.length, shares: coverageOf(rows, { level }) }, ...(parts.length > 1 ? parts : [])] : [];
  });
  /** @type {Column<(typeof groups)[number]>[]} */
  const columns = [
    ["Level and component", 30, (group) => group.name],
    ["Items", 8, (group) => numeral(group.count)],
    ["Implemented", 31, (group) => group.shares[0] ?? ""],
    ["Tested", 31, (group) => group.shares[1] ?? ""],
  ];
  return [make("h2", "", "Levels and components"), table(columns, groups)];
}
