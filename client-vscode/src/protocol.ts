/** The JSON that the server's commands take and give. */

export interface Place {
  /** Relative to the folder's root. */
  path: string;
  line: number;
}

export interface Artifact extends Place {
  id: string;
  kind: string;
  title: string;
  version: string;
}

export interface Link {
  source: Artifact;
  target: Artifact;
  state: string;
  probability: number | null;
  stale: boolean;
  /** Where the code names the item without stating a link. */
  mentioned?: string;
  /** A coding agent's verdict, which is no evidence. */
  proposal?: { client: string; linked: boolean; reason: string };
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

export interface Fault extends Place {
  rule: string;
  message: string;
}

export interface Folder {
  /** Its URI, which can lie above the folder that the editor has open. */
  root: string;
  /** Its name. */
  folder: string;
}

export interface Overview extends Folder {
  requirements: Requirement[];
  has_items: boolean;
  attention: Link[];
  dangling: Dangling[];
  faults: Fault[];
  queue: Link[];
}

/** A text in pieces, each with whether it is a shared word. */
export type Passage = [string, boolean][];

/** An item's text with its lists and tables: text, or a tag followed by its children. */
export type Rendered = string | [string, ...Rendered[]];

export interface Question {
  link: Link;
  passages: [Passage, Passage];
  /** Empty for code. */
  rendered: [Rendered[], Rendered[]];
  words: string[];
  notes: string[];
  diff: string[];
}

/** A link that a requirement could have. */
export interface Candidate extends Link {
  passage: Passage;
  /** Where the target matches, as a 0-based line of the passage. */
  first_match: number;
  /** The same place, as a 1-based line of the file. */
  line: number;
  words: string[];
  /** The id of the parent requirement that has this link, if one does. */
  inherited: string;
}

export interface Candidates {
  requirement: Artifact | null;
  rendered: Rendered[];
  linked: Link[];
  code: Candidate[];
  test: Candidate[];
  found: Candidate[];
  progress: { covered: number; total: number };
}

export type Pair = [source: string, target: string];

/** The versions that the user saw, by artifact id. The server refuses an answer if one is out of date. */
export type Versions = Record<string, string>;

export interface Answer {
  source: string;
  target: string;
  versions: Versions;
}

export interface Answers {
  accept: Pair[];
  reject: Pair[];
  versions: Versions;
}

export interface Recorded {
  action: string | null;
}

/** Each command's argument, besides `root`, and its result. */
export interface Commands {
  status: [object, Status];
  overview: [object, Overview[]];
  candidates: [{ id?: string; scope?: string; skip: string[]; ticked: string[]; search: string }, Candidates];
  question: [{ source?: string; target?: string; skip: Pair[] }, { question: Question | null; missing: number }];
  partners: [{ id?: string; uri?: string; line?: number }, { root: string; artifact: Artifact; partners: Artifact[] }];
  accept: [Answer, Recorded];
  reject: [Answer, Recorded];
  decide: [Answers, Recorded];
  undo: [{ action?: string }, { undone: string[] }];
  repoint: [{ decision: string; to?: string }, null];
}
