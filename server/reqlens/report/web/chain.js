/** An artifact's chain as a tree: from the top level down to it, and on to its test results. */
/** @import { Artifact, Case, Link } from "./data.js" */
import { badge, make, numeral, quiet } from "./dom.js";
import { linkTo, resultOf, roleOf, stateOf, statusOf } from "./links.js";

const MOST_BRANCHES = 40;

/** @param {Link} link */
const isInAChain = (link) => link.role !== "relates";

/** @param {Artifact} own */
export function chain(own) {
  const above = new Set([own]);
  for (const artifact of above) for (const link of artifact.up.filter(isInAChain)) above.add(link.source);
  /** @type {Set<Artifact>} */
  const drawn = new Set();

  /** @param {Artifact} artifact @param {Link | undefined} link @param {boolean} isBelow @returns {HTMLElement} */
  function branch(artifact, link, isBelow) {
    const isRepeat = drawn.has(artifact);
    drawn.add(artifact);
    const showsAll = isBelow || artifact === own;
    const lower = artifact.down.filter((each) => isInAChain(each) && (showsAll || above.has(each.target)));
    const twigs = isRepeat ? [] : [...cut(lower, (each) => branch(each.target, each, showsAll)), ...cut(lower.length ? [] : (link?.cases ?? []), caseTwig)];
    const box = make("div", artifact === own ? "node own" : "node", line(artifact, link), isRepeat ? make("span", "quiet", " as above") : "");
    return make("li", "", box, twigs.length ? make("ul", "", twigs) : "");
  }

  const tops = [...above].filter((artifact) => !artifact.up.some(isInAChain));
  return make("ul", "chain", (tops.length ? tops : [own]).map((top) => branch(top, undefined, false)));
}

/** @template Entry @param {Entry[]} entries @param {(entry: Entry) => HTMLElement} draw */
function cut(entries, draw) {
  const rest = entries.length - MOST_BRANCHES;
  return [...entries.slice(0, MOST_BRANCHES).map(draw), ...(rest > 0 ? [make("li", "", quiet(`and ${numeral(rest)} more`))] : [])];
}

/** @param {Artifact} artifact @param {Link | undefined} link */
function line(artifact, link) {
  const row = artifact.requirement;
  return [
    make("span", "quiet", link ? `${roleOf(link, link.source)} ` : "", row && !artifact.label.startsWith(row.level) ? `${row.level} ` : ""),
    linkTo(artifact),
    ` ${artifact.title} `,
    link && (!link.isEvidence || link.reservation) ? stateOf(link) : "",
    " ",
    link ? resultOf(link) : "",
    row ? make("span", "quiet", " code ", statusOf(row, 0), " test ", statusOf(row, 1)) : "",
  ];
}

/** @param {Case} result */
function caseTwig({ label, result, message }) {
  return make("li", "", make("div", "node", badge(result), " ", make("span", "id", label), message ? quiet(message) : ""));
}
