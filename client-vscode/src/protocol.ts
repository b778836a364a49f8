/** The JSON that the server's commands take and give. */

export interface Artifact {
  id: string;
  kind: string;
  title: string;
  path: string;
  line: number;
}

export interface Link {
  source: Artifact;
  target: Artifact;
  state: string;
  probability: number | null;
  stale: boolean;
}

export interface Status {
  artifacts: Record<string, number | undefined>;
  links: Record<string, number | undefined>;
  stale: number;
  dangling: number;
  missing: number;
  /** What was looked for, if nothing was found. */
  message: string;
}

export interface Requirement extends Artifact {
  implemented: boolean;
  tested: boolean;
  links: (Artifact & { stale: boolean; by: string })[];
}

export interface Dangling {
  decision: string;
  source: string;
  target: string;
  replacements: Artifact[];
}

export interface Overview {
  root: string;
  requirements: Requirement[];
  attention: Link[];
  dangling: Dangling[];
  queue: Link[];
}

/** A text in pieces, each with whether it is a shared word. */
export type Passage = [string, boolean][];

export interface Question {
  link: Link;
  passages: [Passage, Passage];
  words: string[];
  notes: string[];
  diff: string[];
}

export interface Asked {
  root?: string;
  question: Question | null;
  missing: number;
}

export interface Ends {
  root?: string;
  source: string;
  target: string;
}

export interface Commands {
  status: [object, Status];
  overview: [object, Overview[]];
  question: [Partial<Ends> & { skip: [string, string][] }, Asked];
  partners: [object, { root: string; artifact: Artifact; partners: Artifact[] }];
  accept: [Ends, { action: string | null }];
  reject: [Ends, { action: string | null }];
  undo: [{ root?: string; action?: string }, { undone: string[] }];
  repoint: [{ root: string; decision: string; to?: string }, null];
  open: [{ root?: string; id: string }, null];
}

export type ReviewMove = "accept" | "reject" | "skip" | "undo" | "source" | "target" | "ready";

export interface ReviewState extends Asked {
  answered: number;
  canUndo: boolean;
}

export function endsOf(link: Link, root?: string): Ends {
  return { root, source: link.source.id, target: link.target.id };
}

/** An item's id, or a code unit's name without its path. */
export function labelOf(artifact: Artifact): string {
  const isCode = artifact.id === artifact.path || artifact.id.startsWith(`${artifact.path}::`);
  return isCode ? artifact.title : artifact.id;
}

export function stateOf(link: Link): string {
  if (link.probability === null) return link.stale ? "stale" : link.state;
  return `${Math.min(99, Math.max(1, Math.round(100 * link.probability)))}% likely`;
}
