/** What the extension and the panel both say about artifacts and links. */

import { Answer, Artifact, Link, Pair, Status, Versions } from "./protocol";

type Ends = Pick<Link, "source" | "target">;

export function isCode(artifact: Artifact): boolean {
  return artifact.id === artifact.path || artifact.id.startsWith(`${artifact.path}::`);
}

/** An item's id, or a code unit's name without its path. */
export function labelOf(artifact: Artifact): string {
  return isCode(artifact) ? artifact.title : artifact.id;
}

/** The label, and an item's title. */
export function headingOf(artifact: Artifact): string {
  return isCode(artifact) ? artifact.title : `${artifact.id} ${artifact.title}`;
}

/** A guess is never shown as certain. */
export function stateOf(link: Link): string {
  if (link.proposal?.linked === false && !link.stale) return "proposed: no";
  if (link.probability === null) return link.stale ? "stale" : link.state;
  return `${Math.min(99, Math.max(1, Math.round(100 * link.probability)))}%`;
}

export function reasonOf({ proposal }: Link): string {
  return proposal ? `${proposal.client} proposes ${proposal.linked ? "a link" : "no link"}: ${proposal.reason}` : "";
}

export function pairOf({ source, target }: Ends): Pair {
  return [source.id, target.id];
}

export function versionsOf(artifacts: Artifact[]): Versions {
  return Object.fromEntries(artifacts.map(({ id, version }) => [id, version]));
}

export function answerTo({ source, target }: Ends): Answer {
  return { source: source.id, target: target.id, versions: versionsOf([source, target]) };
}

/** How many links are stale or disputed. */
export function doubtedIn(status: Status): number {
  return status.stale + (status.links.disputed ?? 0);
}
