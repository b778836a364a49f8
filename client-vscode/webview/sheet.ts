import { labelOf, pairOf, versionsOf } from "../src/links";
import { Answers, Artifact, Candidate, Candidates, Link, Rendered } from "../src/protocol";
import { GLANCE_MILLISECONDS } from "./mode";

export const SIDES = ["code", "test"] as const;
export type Side = (typeof SIDES)[number];
/** The keys that tick each side's rows. */
export const DIGITS: Record<Side, string> = { code: "12345", test: "67890" };

/** One requirement's rows, and what the user has done with them. */
export class Sheet {
  rendered: Rendered[] = [];
  linked: Link[] = [];
  readonly sides: Record<Side, Candidate[]> = { code: [], test: [] };
  readonly ticked: Set<string>;
  /** The rows that were on screen for long enough to be read. */
  readonly seen = new Set<string>();
  /** The row whose text is shown. */
  cursor: Candidate | undefined;
  /** Rows that came from a search, which are never rejected. */
  private readonly searched = new Set<string>();
  private readonly movedAt = new Map<string, number>();

  constructor(
    public requirement: Artifact,
    ticked: string[],
  ) {
    this.ticked = new Set(ticked);
  }

  get rows(): Candidate[] {
    return SIDES.flatMap((side) => this.sides[side]);
  }

  /** Whether a key for this row was probably meant for the one that had its place. */
  hasJustMoved(row: Candidate): boolean {
    return Date.now() - (this.movedAt.get(row.target.id) ?? 0) < GLANCE_MILLISECONDS;
  }

  toggle(row: Candidate): void {
    this.cursor = row;
    if (!this.ticked.delete(row.target.id)) this.ticked.add(row.target.id);
  }

  /** Ticks a search result, which joins its side if it is not there yet. */
  adopt(found: Candidate): void {
    const { id, kind } = found.target;
    const known = withId(this.rows, id);
    if (!known) {
      this.searched.add(id);
      this.sides[kind === "test" ? "test" : "code"].push(found);
    }
    this.cursor = known ?? found;
    this.ticked.add(id);
  }

  answers(): Answers {
    const accepted = this.rows.filter(({ target }) => this.ticked.has(target.id));
    const rejected = this.rows.filter(({ target: { id } }) => this.seen.has(id) && !this.ticked.has(id) && !this.searched.has(id));
    return {
      accept: accepted.map(pairOf),
      reject: rejected.map(pairOf),
      versions: versionsOf([this.requirement, ...[...accepted, ...rejected].map((row) => row.target)]),
    };
  }

  /**
   * Takes in a new ranking, and returns the labels of what has changed since it was shown.
   * The cursor's row, the `pointed` one and any side with a tick keep their places.
   */
  update(requirement: Artifact, fresh: Candidates, pointed?: string): string[] {
    const offered = [...fresh.code, ...fresh.test];
    const changed = this.forgetChanged(requirement, offered);
    const gone = new Set([...changed.map(({ id }) => id), ...fresh.linked.flatMap(pairOf)]);
    const cursor = this.cursor?.target.id;
    if (!this.rows.length) this.tickProposals(offered);
    for (const side of SIDES) {
      const shown = this.sides[side].filter(({ target }) => withId(offered, target.id) ?? !gone.has(target.id));
      const isSettled = shown.some(({ target }) => this.ticked.has(target.id));
      const held = shown.filter(({ target }) => isSettled || target.id === cursor || target.id === pointed);
      this.arrange(side, shown, held, fresh[side]);
    }
    this.requirement = requirement;
    this.rendered = fresh.rendered;
    this.linked = fresh.linked;
    this.cursor = withId(this.rows, cursor) ?? this.rows[0];
    for (const id of this.ticked) if (!withId(this.rows, id)) this.ticked.delete(id);
    return changed.map(labelOf);
  }

  /** Lets go of the unticked rows. One that is held after leaving the ranking gets no news of changes. */
  release(): void {
    for (const side of SIDES) this.sides[side] = this.sides[side].filter(({ target }) => this.ticked.has(target.id));
  }

  /** Only as the sheet opens, and not if it comes back from an undo with the user's own ticks. */
  private tickProposals(offered: Candidate[]): void {
    const proposed = this.ticked.size ? [] : offered.filter(({ proposal }) => proposal?.linked);
    for (const { target } of proposed) this.ticked.add(target.id);
  }

  /** A tick or a look counts only for the text that was shown. */
  private forgetChanged(requirement: Artifact, offered: Candidate[]): Artifact[] {
    const targets = this.rows.map((row) => row.target);
    const changed = targets.filter(({ id, version }) => {
      const fresh = withId(offered, id);
      return fresh ? fresh.target.version !== version : this.ticked.has(id); // ticked rows are offered while they exist
    });
    const isReworded = requirement.version !== this.requirement.version;
    for (const { id } of isReworded ? targets : changed) {
      this.ticked.delete(id);
      this.seen.delete(id);
    }
    return isReworded ? [requirement, ...changed] : changed;
  }

  private arrange(side: Side, shown: Candidate[], held: Candidate[], ranked: Candidate[]): void {
    const waiting = ranked.filter(({ target }) => !withId(held, target.id));
    const rows = shown.flatMap((row) => (held.includes(row) ? (withId(ranked, row.target.id) ?? row) : (waiting.shift() ?? [])));
    const room = DIGITS[side].length - rows.length;
    rows.push(...waiting.filter(({ target, inherited, proposal }, index) => index < room || inherited !== "" || proposal !== undefined || this.ticked.has(target.id)));
    rows.forEach(({ target }, index) => {
      const before = this.sides[side][index];
      if (before && before.target.id !== target.id) this.movedAt.set(target.id, Date.now());
    });
    this.sides[side] = rows;
  }
}

export function withId(rows: Candidate[], id: string | undefined): Candidate | undefined {
  return rows.find((row) => row.target.id === id);
}
