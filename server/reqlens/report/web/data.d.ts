/** What page_data.py writes. A number stands for the artifact, link or case at that place. */

/** Text, or a tag followed by its children. */
export type Rendered = string | [string, ...Rendered[]];
export type Statuses = [implemented: string, tested: string];

export interface ArtifactData {
  id: string;
  kind: string;
  path: string;
  line: number;
  label?: string;
  title?: string;
  /** Its id as markers write it, with any revision. */
  written?: string;
  text?: Rendered[];
  code?: [line: number, text: string][];
  markers?: number[];
}

export interface LinkData {
  source: number;
  target: number;
  role: string;
  state: string;
  isEvidence: boolean;
  isReviewed: boolean;
  /** Where it is declared, and who decided it when. */
  record: string;
  reservation: string;
  result: string | null;
  cases: number[];
  changes: [summary: string, lines: string[]][];
}

export interface Change {
  id: string;
  what: string;
  remark: string;
  words: [sign: string, words: string][];
  before: Statuses | null;
  after: Statuses | null;
}

export interface Data {
  artifacts: ArtifactData[];
  requirements: [artifact: number, ...Statuses, reservations: Statuses, level: string, component: string, attributes: string[]][];
  attributes: string[];
  levels: [name: string, below: string[], needs: string[] | null][];
  links: LinkData[];
  dangling: [artifact: number, lost: string, record: string][];
  units: [artifact: number, traced: string, links: number[]][];
  cases: [label: string, result: string, test: number | null, why: string, message: string, file: string][];
  release: { name: string; commit: string; changes: Change[] } | null;
  suggestions: [source: number, target: number, likelihood: string][];
  leftOut: [artifact: number, why: string][];
  external: [id: string, citedBy: string, location: string][];
  faults: [weight: string, rule: string, location: string, message: string][];
  excused: number;
  meaningOfTested: string;
  notes: string[];
}

/** The same, with the numbers resolved. */

export interface Artifact extends ArtifactData {
  label: string;
  title: string;
  location: string;
  /** Its links to what is above it, and to what is below it. */
  up: Link[];
  down: Link[];
  dangling: { lost: string; record: string }[];
  requirement?: Requirement;
  unit?: Unit;
  whyLeftOut?: string;
}

export interface Link extends Omit<LinkData, "source" | "target" | "cases"> {
  source: Artifact;
  target: Artifact;
  cases: Case[];
}

export interface Requirement {
  artifact: Artifact;
  statuses: Statuses;
  reservations: Statuses;
  level: string;
  component: string;
  attributes: string[];
}

export interface Unit {
  artifact: Artifact;
  traced: string;
  folder: string;
  links: Link[];
}

export interface Case {
  label: string;
  result: string;
  test: Artifact | undefined;
  why: string;
  message: string;
  file: string;
}

/** A table that can be searched and filtered. */

export type Content = Node | string;
export type Column<Row> = [title: string, width: number, cell: (row: Row) => Content];
/** A row passes if the chosen value is among its own. */
export type Facet<Row> = [key: string, values: (row: Row) => string[]];

export interface Listing<Row> {
  title: string;
  about?: string;
  rows: Row[];
  columns: Column<Row>[];
  facets: Facet<Row>[];
  text: (row: Row) => string;
  /** How a row is printed, if not as a row of the table. */
  entry?: (row: Row) => Node;
}

export interface Tab {
  title: string;
  count: number;
  /** Returns what follows a change of the filter. */
  show: (parent: HTMLElement) => (filter: URLSearchParams) => void;
  print: (filter: URLSearchParams) => { count: number; content: Content[] };
}
