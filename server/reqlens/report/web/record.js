/** What is printed: the complete record, or an extract that says so on every page. */
/** @import { Content } from "./data.js" */
import { here, ITEM } from "./address.js";
import { pageOf } from "./artifact.js";
import { make, numeral, table } from "./dom.js";
import { artifactsById, links } from "./model.js";
import { cards, levelTable } from "./summary.js";
import { linksTab, tabs } from "./tabs.js";

const NO_FILTER = new URLSearchParams();

/** @returns {{ isExtract: boolean, content: Content[] }} */
export function record() {
  const { tab: name, filter } = here();
  const artifact = name === ITEM ? artifactsById.get(filter.get("id") ?? "") : undefined;
  const tab = tabs.get(name);
  filter.delete("rows");
  if (artifact) return extract(`only ${artifact.label}`, pageOf(artifact));
  if (!tab || (name === "requirements" && !filter.size)) return { isExtract: false, content: [...complete(), signatures()] };
  const { count, content } = tab.print(filter);
  const conditions = [...filter].map(([key, value]) => `${key.replace(/^\./, "")} = ${value}`).join("; ");
  return extract(`${tab.title}, ${numeral(count)} of ${numeral(tab.count)} rows. Filter: ${conditions || "none"}`, content);
}

/** @param {string} scope @param {Content[]} content */
function extract(scope, content) {
  return { isExtract: true, content: [make("p", "scope", `Extract, not the whole report: ${scope}.`), ...content, signatures()] };
}

function complete() {
  const part = (/** @type {string} */ name) => tabs.get(name)?.print(NO_FILTER).content ?? [];
  const others = links.filter(({ source, target }) => !source.requirement && !target.requirement);
  const unmatched = tabs.get("results")?.print(new URLSearchParams({ matched: "no" }));
  return [
    make("p", "scope", "Complete record. Filter: none. Untraced code is counted by folder; “Code and tests” prints each unit."),
    ...cards(),
    ...levelTable(),
    ...["changes", "requirements"].flatMap(part),
    ...(others.length ? linksTab("Links of other items", others).print(NO_FILTER).content : []),
    ...(unmatched?.count ? [make("h2", "", "Test cases that matched nothing"), ...unmatched.content.slice(1)] : []),
    ...["folders", "faults", "left-out", "external", "suggestions"].flatMap(part),
  ];
}

function signatures() {
  const blank = () => "";
  const lines = table([["Role", 18, String], ["Name", 30, blank], ["Date", 17, blank], ["Signature", 35, blank]], ["Prepared", "Reviewed", "Approved"]);
  return make("section", "signatures", make("h2", "", "Signatures"), lines);
}
