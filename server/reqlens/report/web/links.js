/** How artifacts, links and results are named, wherever they appear. */
/** @import { Artifact, Column, Link, Requirement } from "./data.js" */
import { addressOf, ITEM } from "./address.js";
import { anchor, badge, breakable, make, quiet, table } from "./dom.js";
import { artifactsById } from "./model.js";

/** As the lower end says it, and as the upper one does. @type {Record<string, [string, string] | undefined>} */
const ROLES = {
  implements: ["implements", "implemented by"],
  verifies: ["verifies", "verified by"],
  refines: ["refines", "refined by"],
};

/** @param {Artifact} artifact */
export const linkTo = (artifact) => anchor(addressOf(ITEM, { id: artifact.id }), make("span", "id", breakable(artifact.label)));

/** @param {string} id */
export function linkToId(id) {
  const artifact = artifactsById.get(id);
  return artifact ? linkTo(artifact) : make("span", "id", id);
}

/** @param {Link} link @param {Artifact} own */
export const partnerOf = (link, own) => (link.source === own ? link.target : link.source);

/** @param {Link} link @param {Artifact} own */
export const roleOf = (link, own) => ROLES[link.role]?.[link.source === own ? 1 : 0] ?? "related to";

/** Only evidence looks like it. @param {Link} link */
export function stateOf(link) {
  const isRelated = !link.isEvidence && ["declared", "accepted"].includes(link.state);
  if (isRelated) return make("span", "badge plain", "covers nothing");
  return badge(link.state, link.isEvidence ? link.reservation : "");
}

/** @param {Link} link */
export const resultOf = (link) => (link.result ? badge(link.result) : "");

/** @param {Requirement} row @param {0 | 1} column */
export const statusOf = (row, column) => badge(row.statuses[column], row.reservations[column]);

/** Every link of an artifact, the dangling ones too. @param {Artifact} own */
export function linkTable(own) {
  const rows = [
    ...[...own.up, ...own.down].map((link) => {
      const partner = partnerOf(link, own);
      const name = make("div", "", linkTo(partner), ` ${partner.title}`, quiet(partner.location));
      const record = make("div", "", breakable(link.record), link.changes.map(([summary]) => make("div", "weak", summary)));
      return [roleOf(link, own), name, make("div", "", stateOf(link), " ", resultOf(link)), record];
    }),
    ...own.dangling.map(({ lost, record }) => ["linked to", make("div", "", make("span", "id", lost), quiet("It has gone.")), badge("dangling"), record]),
  ];
  /** @type {[string, number][]} */
  const headers = [["Role", 15], ["Partner", 36], ["State", 16], ["Record", 33]];
  /** @type {Column<(typeof rows)[number]>[]} */
  const columns = headers.map(([title, width], index) => [title, width, (row) => row[index] ?? ""]);
  return rows.length ? table(columns, rows) : quiet("It has no links.");
}
