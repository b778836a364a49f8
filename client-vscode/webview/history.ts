import { Recorded } from "../src/protocol";
import { Action, Shell } from "./mode";

/** The answers and skips of one mode, each with what it takes to show that question again. */
export class History<Shown> {
  private readonly steps: (Recorded & { shown: Shown })[] = [];

  constructor(
    private readonly shell: Shell,
    /** Goes back to a question, or without one on to the next. */
    private readonly go: (shown?: Shown) => void,
  ) {}

  get passed(): Shown[] {
    return this.steps.map((step) => step.shown);
  }

  get answered(): number {
    return this.steps.filter((step) => step.action).length;
  }

  /** If the server refuses the answer, the question stays. */
  answer(shown: Shown, send: () => Promise<Recorded>): void {
    this.shell.act(async () => {
      const { action } = await send();
      this.steps.push({ shown, action });
      this.go();
    });
  }

  /** Skip and Undo. */
  actions(shown: Shown | undefined): Action[] {
    return [
      { key: "s", label: "Skip", run: shown ? this.answer.bind(this, shown, () => Promise.resolve({ action: null })) : undefined },
      { key: "u", label: "Undo", run: this.steps.length ? this.undo.bind(this) : undefined },
    ];
  }

  private undo(): void {
    this.shell.act(async () => {
      const step = this.steps.pop();
      this.go(step?.shown);
      if (step?.action) await this.shell.ask("undo", { action: step.action });
    });
  }
}
