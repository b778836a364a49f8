import { labelOf, reasonOf, stateOf } from "../src/links";
import { Candidate } from "../src/protocol";
import { card, scrollToMatch } from "./card";
import { make, patch } from "./dom";
import { Ask } from "./host";
import { Search } from "./search";
import { DIGITS, Sheet, Side, SIDES } from "./sheet";
import { idOf } from "./sightings";

const HEADINGS: Record<Side, string> = { code: "Code", test: "Tests" };

/** Draws a requirement above its rows, beside the text of the row at the cursor. */
export class SheetView {
  private readonly requirement = make("div", { id: "asked" });
  private readonly list = make("div", { id: "rows" });
  readonly preview = make("div", { id: "preview" });
  readonly element: HTMLElement;
  /** The id of the row that the mouse is heading for. A mouse left lying there during typing is not. */
  pointed: string | undefined;
  private scrolledTo: Element | null = null;

  constructor(
    private readonly search: Search,
    private readonly ask: Ask,
    private readonly onClick: (id: string, isOnBox: boolean) => void,
  ) {
    const choices = make("div", { id: "choices" }, this.requirement, search.input, this.list);
    this.element = make("main", { id: "requirements" }, choices, this.preview);
    this.list.onpointermove = ({ target }) => {
      const row = (target as Element).closest(".row");
      this.pointed = row ? idOf(row) : undefined;
    };
    this.list.onpointerleave = () => (this.pointed = undefined);
  }

  /** The rows that could be rejected. */
  get candidates(): Element[] {
    return this.search.isOpen ? [] : [...this.list.querySelectorAll(".row")];
  }

  draw(sheet: Sheet | undefined): void {
    this.element.hidden = !sheet;
    if (!sheet) return;
    const { cursor } = this.search.isOpen ? this.search : sheet;
    const before = this.list.querySelector("[aria-current=true]");
    patch(this.requirement, card("requirement", sheet.requirement, sheet, this.ask));
    patch(this.list, ...(this.search.isOpen ? this.results(sheet) : SIDES.flatMap((side) => this.side(sheet, side))));
    patch(this.preview, ...(cursor ? [this.text(cursor)] : []));
    // Only what is new is scrolled, so that a redraw never undoes the user's own scrolling.
    const current = this.list.querySelector("[aria-current=true]");
    if (current !== before) current?.scrollIntoView({ block: "nearest" });
    const text = this.element.isConnected ? this.preview.firstElementChild : null; // off the page, scrolling is lost
    if (text && text !== this.scrolledTo) scrollToMatch(text);
    this.scrolledTo = text;
  }

  private text({ target, passage, first_match: index, line }: Candidate): HTMLElement {
    return card("target", target, { passage }, this.ask, { index, line });
  }

  private side(sheet: Sheet, side: Side): HTMLElement[] {
    const linked = sheet.linked.filter(({ target }) => target.kind === side).map((link) => labelOf(link.target) + (link.stale ? " (stale)" : ""));
    const note = linked.length ? `linked: ${linked.join(", ")}` : "";
    const rows = sheet.sides[side].map((row, index) => this.row(row, sheet, row === sheet.cursor, DIGITS[side][index]));
    return [make("h3", { title: note }, HEADINGS[side], make("span", {}, note)), ...(rows.length ? rows : [make("p", {}, "No candidates.")])];
  }

  private results(sheet: Sheet): HTMLElement[] {
    const { rows, cursor, query, isCurrent } = this.search;
    if (!rows.length) return query && isCurrent ? [make("p", {}, "Nothing matches.")] : [];
    return rows.map((row) => this.row(row, sheet, row === cursor));
  }

  private row(row: Candidate, sheet: Sheet, isCurrent: boolean, digit = ""): HTMLElement {
    const { id, path } = row.target;
    const box = make("span", { className: "box" });
    const element = make(
      "div",
      {
        className: sheet.hasJustMoved(row) ? "row moved" : "row",
        role: "checkbox",
        ariaChecked: String(sheet.ticked.has(id)),
        ariaCurrent: String(isCurrent),
        title: `${id}\nShared words: ${row.words.join(", ") || "none"}`,
        onclick: ({ target }) => {
          this.onClick(id, target === box);
        },
      },
      make("kbd", {}, digit),
      box,
      make("span", { className: "name" }, make("bdi", {}, labelOf(row.target))),
      make("span", { className: "file" }, id === path ? "whole file" : path.slice(path.lastIndexOf("/") + 1)),
      row.inherited ? make("span", { className: "badge", title: `${row.inherited} has this link` }, "parent") : "",
      row.mentioned ? make("span", { className: "badge", title: `The id is mentioned at ${row.mentioned}` }, "mention") : "",
      make("span", { className: "state" }, row.mentioned || (row.probability === null && row.state === "candidate") ? "" : stateOf(row)),
      row.proposal ? make("span", { className: "reason" }, reasonOf(row)) : "",
    );
    element.dataset.id = id;
    return element;
  }
}
