import { Subject } from "../src/bridge";
import { labelOf } from "../src/links";
import { Candidate, Candidates } from "../src/protocol";
import { scrollByKey } from "./card";
import { History } from "./history";
import { Action, Look, Mode, Shell } from "./mode";
import { Search } from "./search";
import { DIGITS, Sheet, SIDES, withId } from "./sheet";
import { SheetView } from "./sheetView";
import { Sightings } from "./sightings";

const STEPS: Record<string, number | undefined> = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
/** Digits typed in one go all mean the rows that were on screen at the first. */
const TICKING_MILLISECONDS = 400;
const TYPING_MILLISECONDS = 120;

interface Shown {
  id: string;
  ticked: string[];
}

/** One requirement at a time: the user ticks its code and tests, and confirms them as one action. */
export class RequirementMode implements Mode {
  readonly element: HTMLElement;
  private readonly history: History<Shown>;
  private readonly search: Search;
  private readonly view: SheetView;
  private readonly sightings: Sightings;
  private sheet: Sheet | undefined;
  /** Where to go when leaving the sheet. Without an id the server chooses. */
  private next: Partial<Shown> | undefined = {};
  private progress: Candidates["progress"] | undefined;

  constructor(
    private readonly shell: Shell,
    private readonly scope: string | undefined,
  ) {
    this.history = new History(shell, (shown) => (this.next = shown ?? {}));
    this.search = new Search(() => {
      shell.refresh(TYPING_MILLISECONDS);
    });
    this.view = new SheetView(this.search, shell.ask, this.click.bind(this));
    this.element = this.view.element;
    this.sightings = new Sightings((id) => {
      this.sheet?.seen.add(id);
      shell.draw();
    });
  }

  begin({ id }: Subject): void {
    if (id && id !== this.sheet?.requirement.id) this.next = { id };
  }

  async fetch(): Promise<() => void> {
    const { id, ticked = [] } = this.next ?? this.shown() ?? {};
    const skip = this.history.passed.map((shown) => shown.id);
    const search = this.search.query;
    const fresh = await this.shell.ask("candidates", { id, scope: this.scope, skip, ticked, search });
    return () => {
      if (this.next || !this.sheet || !fresh.requirement) {
        this.sheet = fresh.requirement ? new Sheet(fresh.requirement, ticked) : undefined;
        this.next = undefined;
        this.search.close();
        this.sightings.watch([]);
      }
      this.progress = fresh.progress;
      if (this.search.isOpen) this.search.show(search, fresh.found);
      const changed = fresh.requirement && this.sheet?.update(fresh.requirement, fresh, this.view.pointed);
      if (this.search.awaited === search) this.adopt();
      if (changed?.length) {
        this.sightings.watch([]);
        this.shell.warn(`${changed.join(", ")} changed, or was decided elsewhere. Read it again: any ticks for the old text are cleared.`);
      }
    };
  }

  draw(): Look {
    const { sheet, progress, scope } = this;
    this.view.draw(sheet);
    this.sightings.watch(this.view.candidates);
    return {
      title: sheet ? "What implements and tests this?" : progress ? "No requirement is left to review." : "Loading…",
      scope,
      progress: progress && { done: progress.covered, total: progress.total, text: `${progress.covered} of ${progress.total} requirements covered` },
      actions: !sheet ? this.history.actions(undefined) : this.search.isOpen ? this.searchActions() : this.sheetActions(sheet),
      hint: !sheet ? "" : this.search.isOpen ? "↑ ↓ move" : "1–0 tick · J K move",
      isTyping: this.search.isOpen,
    };
  }

  press(key: string): boolean {
    const { sheet } = this;
    if (!sheet) return false;
    this.view.pointed = undefined;
    const step = STEPS[key];
    const side = SIDES.find((each) => DIGITS[each].includes(key));
    if (step) this.move(this.search.isOpen ? this.search : sheet, step);
    else if (this.search.isOpen) return scrollByKey(this.view.preview, key);
    else if (side) this.tick(sheet, sheet.sides[side][DIGITS[side].indexOf(key)]);
    else if (key === " ") this.tick(sheet, sheet.cursor);
    else return scrollByKey(this.view.preview, key);
    return true;
  }

  private shown(): Shown | undefined {
    return this.sheet && { id: this.sheet.requirement.id, ticked: [...this.sheet.ticked] };
  }

  private sheetActions(sheet: Sheet): Action[] {
    const { accept, reject } = sheet.answers();
    const { cursor } = sheet;
    const inherited = sheet.rows.filter((row) => row.inherited);
    const inherit = () => {
      for (const { target } of inherited) sheet.ticked.add(target.id);
      this.rerank();
    };
    return [
      { key: "Enter", label: `Link ${accept.length}, reject ${reject.length}`, run: accept.length + reject.length ? this.confirm.bind(this, sheet) : undefined, look: "primary" },
      ...(inherited[0] ? [{ key: "p", label: `Same as ${inherited[0].inherited}`, run: inherit }] : []),
      { key: "/", label: "Search", run: this.setSearching.bind(this, true) },
      { key: "o", label: "Open", run: cursor && (() => void this.shell.ask("open", { path: cursor.target.path, line: cursor.line })) },
      ...this.history.actions(this.shown()),
    ];
  }

  private searchActions(): Action[] {
    return [
      { key: "Enter", label: "Tick", run: this.adopt.bind(this), look: "primary" },
      { key: "Escape", label: "Close search", run: this.setSearching.bind(this, false) },
    ];
  }

  private confirm(sheet: Sheet): void {
    const unseen = sheet.rows.find((row) => (row.inherited || row.proposal) && sheet.ticked.has(row.target.id) && !sheet.seen.has(row.target.id));
    if (unseen) {
      sheet.cursor = unseen;
      sheet.seen.add(unseen.target.id);
      this.shell.warn(`${labelOf(unseen.target)} is ticked, but has hardly been on screen. Look at it, and confirm again.`);
      this.shell.draw();
      return;
    }
    this.history.answer({ id: sheet.requirement.id, ticked: [...sheet.ticked] }, () =>
      this.shell.ask("decide", sheet.answers()).catch((error: unknown) => {
        sheet.release();
        throw error;
      }),
    );
  }

  private click(id: string, isOnBox: boolean): void {
    const { sheet, search } = this;
    if (!sheet || !this.shell.isListening) return;
    const list = search.isOpen ? search : sheet;
    list.cursor = withId(list.rows, id);
    if (!isOnBox) this.shell.draw();
    else if (search.isOpen) this.adopt();
    else this.tick(sheet, list.cursor);
    if (search.isOpen) search.input.focus();
  }

  private move(list: Sheet | Search, step: number): void {
    const { rows, cursor } = list;
    list.cursor = rows.at((rows.findIndex((row) => row === cursor) + step) % rows.length);
    this.shell.draw();
  }

  private tick(sheet: Sheet, row: Candidate | undefined): void {
    if (!row) return;
    if (sheet.hasJustMoved(row)) {
      sheet.cursor = row;
      this.shell.warn("The rows had just been re-ranked, so nothing was ticked.");
      this.shell.draw();
    } else {
      sheet.toggle(row);
      this.rerank();
    }
  }

  private adopt(): void {
    this.search.awaited = this.search.isCurrent ? undefined : this.search.query;
    if (!this.search.cursor || !this.search.isCurrent) return;
    this.sheet?.adopt(this.search.cursor);
    this.search.close();
    this.rerank();
  }

  private setSearching(isOpen: boolean): void {
    if (isOpen) this.search.open();
    else this.search.close();
    this.shell.draw();
  }

  private rerank(): void {
    this.shell.draw();
    this.shell.refresh(TICKING_MILLISECONDS);
  }
}
