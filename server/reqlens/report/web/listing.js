/** Makes a tab of a table: searched, filtered by its facets, and drawn in parts. */
/** @import { Facet, Listing, Tab } from "./data.js" */
import { here, setFilter } from "./address.js";
import { make, numeral, table, tableRow } from "./dom.js";

const PAGE = 200;

/** @template Row @param {Listing<Row>} listing @returns {Tab} */
export function tabOf(listing) {
  const { title, about = "", rows, columns, entry } = listing;
  const matching = matcher(listing);
  return {
    title,
    count: rows.length,
    show: (parent) => show(listing, matching, parent),
    print(filter) {
      const found = matching(filter);
      const content = entry ? make("div", "", found.map(entry)) : table(columns, found);
      return { count: found.length, content: [make("h2", "", title), make("p", "", about), content] };
    },
  };
}

/** @template Row @param {Listing<Row>} listing */
function matcher({ rows, facets, text }) {
  /** @type {string[] | undefined} */
  let texts;
  return (/** @type {URLSearchParams} */ filter) => {
    const words = (filter.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = facets.filter(([key]) => filter.has(key));
    if (words.length) texts ??= rows.map((row) => text(row).toLowerCase());
    return rows.filter((row, index) =>
      chosen.every(([key, values]) => values(row).includes(filter.get(key) ?? "")) && words.every((word) => texts?.[index]?.includes(word)));
  };
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @param {(filter: URLSearchParams) => Row[]} matching
 * @param {HTMLElement} parent
 */
function show({ about = "", rows, columns, facets }, matching, parent) {
  const search = Object.assign(make("input", ""), { type: "search", name: "search", placeholder: "Search ids, text, files and people", ariaLabel: "Search" });
  const selects = facets.map((facet) => selectOf(facet, rows));
  const count = Object.assign(make("span", "quiet"), { id: "count", ariaLive: "polite" });
  const frame = table(columns, []);
  const more = make("button", "", "Show more");
  parent.append(make("p", "", about), make("div", "filters", search, selects, count), frame, more);

  /** @param {URLSearchParams} filter */
  function update(filter) {
    const found = matching(filter);
    const shown = found.slice(0, Number(filter.get("rows")) || PAGE);
    for (const control of [search, ...selects]) {
      const value = filter.get(control.name) ?? "";
      if (control.value !== value) control.value = value;
    }
    for (const select of selects) select.hidden = select.length < 3 && !filter.has(select.name);
    frame.tBodies[0]?.replaceChildren(...shown.map((row) => tableRow(columns, row)));
    count.textContent = `${numeral(found.length)} of ${numeral(rows.length)}`;
    more.hidden = shown.length === found.length;
  }

  search.oninput = () => { update(setFilter("search", search.value, !here().filter.has("search"))); };
  for (const select of selects) select.onchange = () => { update(setFilter(select.name, select.value, true)); };
  more.onclick = () => {
    const shown = frame.tBodies[0]?.rows.length ?? 0;
    update(setFilter("rows", String(2 * shown), false));
    frame.tBodies[0]?.rows[shown]?.querySelector("a")?.focus();
  };
  return update;
}

/** @template Row @param {Facet<Row>} facet @param {Row[]} rows */
function selectOf([key, values], rows) {
  const name = key.replace(/^\./, "");
  const options = [...new Set(rows.flatMap(values))].filter(Boolean).sort().map((value) => new Option(`${name}: ${value}`, value));
  return Object.assign(make("select", "", new Option(`${name}: any`, ""), options), { name: key, ariaLabel: name });
}
