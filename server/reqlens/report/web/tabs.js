/** The report's tables. */
/** @import { Artifact, Change, Column, Facet, Link, Requirement, Tab } from "./data.js" */
import { addressOf } from "./address.js";
import { entryOf } from "./artifact.js";
import { anchor, badge, make, numeral, quiet, textIn } from "./dom.js";
import { linkTo, linkToId, partnerOf, resultOf, roleOf, stateOf, statusOf } from "./links.js";
import { tabOf } from "./listing.js";
import { cases, data, grouped, isCovered, isMissing, leftOut, links, requirements, suggestions, units } from "./model.js";
import { COLUMNS, share } from "./summary.js";

const ATTRIBUTE_COLUMNS = 4;
const MOST_VALUES_OF_A_FACET = 40;

/** @param {Artifact} artifact */
const namesOf = ({ id, written = "", title, location }) => `${id} ${written} ${title} ${location}`;

/** @param {Artifact} own */
function searchTextOf(own) {
  const partners = [...own.up, ...own.down].map((link) => `${namesOf(partnerOf(link, own))} ${link.record}`);
  const lost = own.dangling.flatMap(({ lost, record }) => [lost, record]);
  const code = own.code?.map(([, line]) => line) ?? [];
  return [namesOf(own), ...(own.text ?? []).map(textIn), ...code, ...partners, ...lost, ...(own.requirement?.attributes ?? [])].join(" ");
}

/** @param {Link} link */
const statesOf = (link) => [link.state, link.isReviewed ? "reviewed" : "not reviewed", link.reservation];

function requirementsTab() {
  const attributes = data.attributes.map((name, index) => {
    const valueOf = (/** @type {Requirement} */ row) => row.attributes[index] ?? "";
    const isLevel = requirements.every((row) => ["", row.level].includes(valueOf(row)));
    return { name, valueOf, isLevel, variety: new Set(requirements.map(valueOf)).size };
  }).filter(({ isLevel, variety }) => !isLevel && variety <= MOST_VALUES_OF_A_FACET);
  const shown = attributes.toSorted((a, b) => Number(/status|safety|asil/.test(b.name)) - Number(/status|safety|asil/.test(a.name)));
  /** @type {Column<Requirement>[]} */
  const columns = [
    ["Requirement", 42, ({ artifact }) => make("div", "", linkTo(artifact), make("div", "", artifact.title))],
    ["Level", 13, (row) => make("div", "", row.level, row.component === row.artifact.path ? "" : quiet(row.component))],
    ...shown.slice(0, ATTRIBUTE_COLUMNS).map(({ name, valueOf }) => /** @type {Column<Requirement>} */ ([name, 11, valueOf])),
    ["Implemented", 14, (row) => statusOf(row, 0)],
    ["Tested", 14, (row) => statusOf(row, 1)],
    ["Links", 9, ({ artifact }) => make("div", "", `${numeral(artifact.up.length + artifact.down.length)} `, artifact.dangling.length ? badge("dangling") : "")],
  ];
  /** @type {Facet<Requirement>[]} */
  const facets = [
    ["level", (row) => [row.level]],
    ["component", (row) => [row.component]],
    ...COLUMNS.map(([column, name]) => /** @type {Facet<Requirement>} */ ([name, ({ statuses, reservations }) => {
      const status = statuses[column];
      return [status, isCovered(status) ? "covered" : isMissing(status) ? "missing" : "", ...reservations[column].split(", ")];
    }])),
    ["links", ({ artifact }) => [...[...artifact.up, ...artifact.down].flatMap(statesOf), artifact.dangling.length ? "dangling" : ""]],
    // The dot keeps a project's own names apart from the ones above.
    ...attributes.map(({ name, valueOf }) => /** @type {Facet<Requirement>} */ ([`.${name}`, (row) => [valueOf(row) || "none"]])),
  ];
  return tabOf({
    title: "Requirements", rows: requirements, columns, facets,
    text: (row) => searchTextOf(row.artifact),
    entry: (row) => entryOf(row.artifact),
  });
}

const codeTab = () => tabOf({
  title: "Code and tests",
  about: "Every function and test case, and the requirements that it traces to.",
  rows: units,
  columns: [
    ["Unit", 44, ({ artifact }) => make("div", "", linkTo(artifact), quiet(artifact.location))],
    ["Kind", 7, ({ artifact }) => artifact.kind],
    ["Traced", 13, (unit) => badge(unit.traced)],
    ["Links", 36, (unit) => make("div", "", unit.links.map((link) =>
      make("div", "", `${roleOf(link, link.target)} `, linkTo(link.source), " ", stateOf(link), " ", resultOf(link))))],
  ],
  facets: [
    ["kind", ({ artifact }) => [artifact.kind]],
    ["traced", (unit) => [unit.traced]],
    ["folder", (unit) => [unit.folder]],
    ["links", (unit) => unit.links.flatMap(statesOf)],
  ],
  text: (unit) => `${searchTextOf(unit.artifact)} ${unit.links.map((link) => namesOf(link.source)).join(" ")}`,
});

const foldersTab = () => tabOf({
  title: "Folders",
  about: "How much of each folder traces to a requirement, without the folders inside it.",
  rows: [...grouped(units, (unit) => `${unit.folder} ${unit.artifact.kind}`).values()]
    .map((own) => ({ folder: own[0]?.folder ?? "", kind: own[0]?.artifact.kind ?? "", statuses: own.map((unit) => unit.traced) })),
  columns: [
    ["Folder", 50, ({ folder, kind }) => anchor(addressOf("code", { folder, kind }), folder)],
    ["Kind", 10, ({ kind }) => kind],
    ["Traced", 40, ({ folder, kind, statuses }) => share(statuses, (traced) => addressOf("code", { folder, kind, traced }))],
  ],
  facets: [["kind", ({ kind }) => [kind]]],
  text: ({ folder }) => folder,
});

/** @param {string} title @param {Link[]} rows */
export const linksTab = (title, rows) => tabOf({
  title, rows,
  columns: [
    ["Item", 22, ({ source }) => linkTo(source)],
    ["Role", 12, (link) => roleOf(link, link.source)],
    ["Partner", 26, ({ target }) => make("div", "", linkTo(target), quiet(target.location))],
    ["State", 15, (link) => make("div", "", stateOf(link), " ", resultOf(link))],
    ["Record", 25, (link) => link.record],
  ],
  facets: [["role", (link) => [link.role]], ["state", statesOf], ["result", (link) => [link.result ?? ""]]],
  text: (link) => `${namesOf(link.source)} ${namesOf(link.target)} ${link.record}`,
});

const resultsTab = () => tabOf({
  title: "Test results",
  about: data.meaningOfTested,
  rows: cases,
  columns: [
    ["Case", 48, ({ label, message }) => make("div", "", make("span", "id", label), quiet(message))],
    ["Result", 10, ({ result }) => badge(result)],
    ["Test", 42, ({ test, why, file }) => make("div", "", test ? linkTo(test) : make("span", "weak", `None: ${why}`), quiet(`from ${file}`))],
  ],
  facets: [["result", ({ result }) => [result]], ["matched", ({ test }) => [test ? "yes" : "no"]], ["file", ({ file }) => [file]]],
  text: ({ label, message, test }) => `${label} ${message} ${test?.id ?? ""}`,
});

/** @param {Change} change @param {0 | 1} column */
function development({ before, after }, column) {
  const steps = [...new Set([before?.[column], after?.[column]])];
  return make("div", "", steps.flatMap((status, index) => [index ? " → " : "", status ? badge(status) : "–"]));
}

const changesTab = () => tabOf({
  title: `Since ${data.release?.name ?? ""}`,
  about: `Compared with commit ${data.release?.commit ?? ""}. Both sides count links only, not test results.`,
  rows: data.release?.changes ?? [],
  columns: [
    ["Requirement", 20, ({ id, remark }) => make("div", "", linkToId(id), quiet(remark))],
    ["Change", 9, ({ what }) => what],
    ["Words", 43, ({ words }) => make("div", "", words.flatMap(([sign, text]) => [sign ? make(sign === "-" ? "del" : "ins", "", text) : text, " "]))],
    ["Implemented", 14, (change) => development(change, 0)],
    ["Has a test", 14, (change) => development(change, 1)],
  ],
  facets: [["change", ({ what }) => [what]]],
  text: ({ id, words }) => `${id} ${words.join(" ")}`,
});

const faultsTab = () => tabOf({
  title: "Faults",
  about: `As the gate reports them.${data.excused ? ` The baseline excuses ${numeral(data.excused)} more.` : ""}`,
  rows: data.faults,
  columns: [
    ["Rule", 17, ([weight, rule]) => make("div", "", badge(weight), ` ${rule}`)],
    ["Location", 28, ([, , location]) => quiet(location)],
    ["Message", 55, ([, , , message]) => message],
  ],
  facets: [["weight", ([weight]) => [weight]], ["rule", ([, rule]) => [rule]]],
  text: (fault) => fault.join(" "),
});

const leftOutTab = () => tabOf({
  title: "Left out",
  rows: leftOut,
  columns: [["Item", 36, linkTo], ["Location", 30, (item) => quiet(item.location)], ["Why it needs no coverage", 34, (item) => item.whyLeftOut]],
  facets: [["why", (item) => [item.whyLeftOut]]],
  text: searchTextOf,
});

const externalTab = () => tabOf({
  title: "External ids",
  rows: data.external,
  columns: [["Id, kept elsewhere", 30, ([id]) => id], ["Cited by", 40, ([, by]) => linkToId(by)], ["Location", 30, ([, , location]) => quiet(location)]],
  facets: [],
  text: (citation) => citation.join(" "),
});

const suggestionsTab = () => tabOf({
  title: "Suggestions (not evidence)",
  rows: suggestions,
  columns: [
    ["Requirement", 38, ({ source }) => make("div", "", linkTo(source), ` ${source.title}`)],
    ["Likely partner", 38, ({ target }) => make("div", "", linkTo(target), quiet(target.location))],
    ["Likelihood", 24, ({ likelihood }) => `${likelihood}, a guess and not evidence`],
  ],
  facets: [],
  text: ({ source, target }) => `${namesOf(source)} ${namesOf(target)}`,
});

/** By their names in the address. @type {Map<string, Tab>} */
export const tabs = new Map(Object.entries({
  requirements: requirementsTab(), code: codeTab(), folders: foldersTab(), links: linksTab("Links", links), results: resultsTab(),
  changes: changesTab(), faults: faultsTab(), "left-out": leftOutTab(), external: externalTab(), suggestions: suggestionsTab(),
}).filter(([name, { count }]) => count || ["requirements", "faults"].includes(name) || (name === "changes" && data.release)));
