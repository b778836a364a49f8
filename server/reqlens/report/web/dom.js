/** @import { Column, Content, Rendered } from "./data.js" */

const TAGS = new Set("p ul ol li b strong em s code pre blockquote h4 br table thead tbody tr th td".split(" "));
/** @type {Record<string, string | undefined>} */
const LOOKS = {
  yes: "good", through: "good", passed: "good", accepted: "good", declared: "good",
  partial: "weak", stale: "weak", warning: "weak", "not run": "weak", skipped: "weak",
  no: "bad", failed: "bad", fault: "bad", disputed: "bad", inactive: "bad", dangling: "bad",
};

/**
 * Strings become text nodes, so nothing from the workspace is ever parsed as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Content | Content[])} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Lets a long path or name break between its parts, and not inside a number. @param {string} text */
export const breakable = (text) => text.split(/(?<=[/_.])(?=[a-z])/i).flatMap((part, index) => (index ? [make("wbr", ""), part] : [part]));

/** @param {string} text */
export const quiet = (text) => make("div", "quiet", breakable(text));

/** @param {string} href @param {Content} content */
export const anchor = (href, content) => Object.assign(make("a", "", content), { href });

/** @param {string} word */
export const lookOf = (word) => LOOKS[word] ?? LOOKS[word.replace(/ .*/, "")] ?? "plain";

/** @param {string} word @param {string} [remark] Makes a good one look weak. */
export function badge(word, remark) {
  return make("span", `badge ${remark ? "weak" : lookOf(word)}`, remark ? `${word} (${remark})` : word);
}

/** @param {number} count */
export const numeral = (count) => count.toLocaleString("en");

/** @param {Rendered} node @returns {Content} */
export function rendered(node) {
  if (typeof node === "string") return node;
  const [tag, ...children] = node;
  return make(/** @type {"span"} */ (TAGS.has(tag) ? tag : "span"), "", children.map(rendered));
}

/** @param {Rendered} node @returns {string} */
export const textIn = (node) => (typeof node === "string" ? node : node.slice(1).map(textIn).join(" "));

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
export function table(columns, rows) {
  const total = columns.reduce((sum, [, width]) => sum + width, 0);
  const headers = columns.map(([title, width]) => {
    const header = make("th", "", title);
    header.style.width = `${(100 * width) / total}%`;
    return header;
  });
  const body = rows.map((row) => tableRow(columns, row));
  return make("table", "listing", make("thead", "", make("tr", "", headers)), make("tbody", "", body));
}

/** @template Row @param {Column<Row>[]} columns @param {Row} row */
export function tableRow(columns, row) {
  const cells = columns.map(([title, , content]) => {
    const cell = make("td", "", content(row));
    cell.dataset.title = title; // a narrow screen has no header row
    return cell;
  });
  return make("tr", "", cells);
}
