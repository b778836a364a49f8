/** @import { Artifact, Case, Data, Link, Requirement, Unit } from "./data.js" */
import { byId } from "./dom.js";

/** @type {(text: string) => Data} */
const parse = JSON.parse;
export const data = parse(byId("data").textContent);

/** @template Entry @param {Entry[]} entries @param {number} index */
const at = (entries, index) => /** @type {Entry} */ (entries[index]);

/** @type {Artifact[]} */
const artifacts = data.artifacts.map((own) => ({
  label: own.id, title: "", ...own, location: `${own.path}:${own.line}`, up: [], down: [], dangling: [],
}));
export const artifactsById = new Map(artifacts.map((artifact) => [artifact.id, artifact]));

/** @type {Case[]} */
export const cases = data.cases.map(([label, result, test, why, message, file]) => ({
  label, result, test: test === null ? undefined : at(artifacts, test), why, message, file,
}));

/** @type {Link[]} */
export const links = data.links.map((own) => ({
  ...own, source: at(artifacts, own.source), target: at(artifacts, own.target), cases: own.cases.map((n) => at(cases, n)),
}));

/** @type {Requirement[]} */
export const requirements = data.requirements.map(([n, implemented, tested, reservations, level, component, attributes]) => ({
  artifact: at(artifacts, n), statuses: [implemented, tested], reservations, level, component, attributes,
}));

/** @type {Unit[]} */
export const units = data.units.map(([n, traced, own]) => {
  const artifact = at(artifacts, n);
  return { artifact, traced, folder: artifact.path.replace(/\/?[^/]*$/, "") || ".", links: own.map((link) => at(links, link)) };
});

export const suggestions = data.suggestions.map(([source, target, likelihood]) => ({
  source: at(artifacts, source), target: at(artifacts, target), likelihood,
}));
export const leftOut = data.leftOut.map(([n, why]) => Object.assign(at(artifacts, n), { whyLeftOut: why }));

for (const link of links) {
  link.source.down.push(link);
  link.target.up.push(link);
}
for (const row of requirements) row.artifact.requirement = row;
for (const unit of units) unit.artifact.unit = unit;
for (const [n, lost, record] of data.dangling) at(artifacts, n).dangling.push({ lost, record });

/** Of a requirement or a unit. @param {string} status */
export const isCovered = (status) => status === "yes" || status.startsWith("through");
/** @param {string} status */
export const isMissing = (status) => !isCovered(status) && status !== "not needed" && !status.startsWith("by ");

/** @template Row @param {Row[]} rows @param {(row: Row) => string} keyOf */
export function grouped(rows, keyOf) {
  /** @type {Map<string, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}
