import { Subject } from "../src/bridge";
import { answerTo, labelOf, pairOf, stateOf } from "../src/links";
import { Link, Pair, Question } from "../src/protocol";
import { card, scrollByKey } from "./card";
import { make, patch } from "./dom";
import { History } from "./history";
import { GLANCE_MILLISECONDS, Look, Mode, Shell } from "./mode";

type Verdict = "accept" | "reject";

/** One link at a time: the stale and disputed ones, then the learner's questions. */
export class PairMode implements Mode {
  readonly element = make("main", { id: "pairs" });
  private readonly history: History<Pair>;
  /** The pair to stay on. Without one the server chooses. */
  private wanted: Pair | undefined;
  private question: Question | null | undefined;
  private missing = 0;
  private shownAt = 0;

  constructor(private readonly shell: Shell) {
    this.history = new History(shell, (pair) => (this.wanted = pair));
  }

  begin({ pair }: Subject): void {
    this.wanted = pair;
  }

  async fetch(): Promise<() => void> {
    const [source, target] = this.wanted ?? [];
    const { question, missing } = await this.shell.ask("question", { source, target, skip: this.history.passed });
    return () => {
      const shown = this.question?.link;
      if (shown && shown.source.id === source && shown.target.id === target) this.pointOutChanges(shown, question?.link);
      if (String(shown && pairOf(shown)) !== String(question && pairOf(question.link))) this.shownAt = Date.now();
      this.question = question;
      this.missing = missing;
      this.wanted = question ? pairOf(question.link) : undefined;
    };
  }

  draw(): Look {
    const { question, missing } = this;
    const { answered } = this.history;
    const link = question?.link;
    patch(this.element, ...(question ? this.parts(question) : []));
    const answering = (verdict: Verdict) => link && this.answer.bind(this, link, verdict);
    return {
      title: link ? titleOf(link) : question === null ? "There is nothing left to ask." : "Loading…",
      progress: { done: answered, total: answered + missing, text: `${answered} answered · about ${missing} links left to find` },
      actions: [
        { key: "a", label: link?.stale ? "Confirm" : "Accept", run: answering("accept"), look: "primary" },
        { key: "r", label: link?.stale ? "Drop" : "Reject", run: answering("reject") },
        { key: "o", label: "Open", run: link && (() => void this.shell.ask("open", link.target)) },
        ...this.history.actions(link && pairOf(link)),
      ],
    };
  }

  press(key: string): boolean {
    return scrollByKey(this.element.querySelector("#target"), key);
  }

  private answer(link: Link, verdict: Verdict): void {
    if (Date.now() - this.shownAt > GLANCE_MILLISECONDS) {
      this.history.answer(pairOf(link), () => this.shell.ask(verdict, answerTo(link)));
    } else {
      this.shell.warn("This pair had only just appeared, so nothing was recorded for it.");
      this.shell.draw();
    }
  }

  private pointOutChanges(shown: Link, fresh: Link | undefined): void {
    if (fresh?.source.id !== shown.source.id || fresh.target.id !== shown.target.id) {
      this.shell.warn(`${labelOf(shown.source)} → ${labelOf(shown.target)} no longer needs an answer.`);
      return;
    }
    const changed = (["source", "target"] as const).filter((end) => fresh[end].version !== shown[end].version);
    if (changed.length) this.shell.warn(`${changed.map((end) => labelOf(shown[end])).join(" and ")} changed. Read it again before you answer.`);
  }

  private parts({ link, passages, rendered, words, notes, diff }: Question): HTMLElement[] {
    const lines = [`Shared words: ${words.join(", ") || "none"}`, ...notes].map((note) => make("div", {}, note));
    const changes = diff.map((line) => make("div", { className: line.startsWith("-") ? "went" : "came" }, line));
    return [
      card("source", link.source, { passage: passages[0], rendered: rendered[0] }, this.shell.ask),
      card("target", link.target, { passage: passages[1], rendered: rendered[1] }, this.shell.ask),
      make("div", { id: "notes" }, ...lines, ...changes),
    ];
  }
}

function titleOf(link: Link): string {
  if (link.stale) return "Does this stale link still hold?";
  return `Are these two linked? (${stateOf(link)}${link.probability === null ? "" : " likely"})`;
}
