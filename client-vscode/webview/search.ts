import { Candidate } from "../src/protocol";
import { make } from "./dom";
import { withId } from "./sheet";

/** The search box and its results. */
export class Search {
  readonly input = make("input", { type: "text", placeholder: "Find code or a test by name", ariaLabel: "Search", hidden: true });
  rows: Candidate[] = [];
  cursor: Candidate | undefined;
  /** The query whose first result is to be ticked as soon as it arrives. */
  awaited: string | undefined;
  /** What `rows` were found for. */
  private answered = "";

  constructor(onInput: () => void) {
    this.input.oninput = onInput;
  }

  get isOpen(): boolean {
    return !this.input.hidden;
  }

  get query(): string {
    return this.input.value.trim();
  }

  /** Whether the results are those for what is typed now. */
  get isCurrent(): boolean {
    return this.answered === this.query;
  }

  open(): void {
    this.input.hidden = false;
    this.input.focus();
  }

  close(): void {
    if (this.isOpen) document.body.focus();
    this.input.hidden = true;
    this.input.value = "";
    this.awaited = undefined;
    this.show("", []);
  }

  show(query: string, rows: Candidate[]): void {
    const kept = query === this.answered ? this.cursor?.target.id : undefined;
    this.answered = query;
    this.rows = rows;
    this.cursor = withId(rows, kept) ?? rows[0];
  }
}
