import { messageOf, Subject } from "../src/bridge";
import { doubtedIn } from "../src/links";
import type { Phase } from "../src/server";
import { make } from "./dom";
import { Frame } from "./frame";
import { Ask, askingIn } from "./host";
import { Action, GLANCE_MILLISECONDS, Look, Mode, Shell } from "./mode";
import { PairMode } from "./pairMode";
import { RequirementMode } from "./requirementMode";

const REPEATING_KEYS = ["j", "k", "ArrowDown", "ArrowUp", "PageDown", "PageUp"];

/** One review of one folder. It orders the requests, routes the keys and switches between the modes. */
export class Review implements Shell {
  /** Only the latest review may draw; an earlier one can still have replies to come. */
  private static latest: Review;

  readonly ask: Ask;
  private readonly frame: Frame;
  private readonly modes: Record<Subject["mode"], Mode>;
  private readonly blank = make("main", {});
  private mode: Mode;
  private phase: Phase = "running";
  private actions: Action[] = [];
  private doubted = 0;
  private notice = "";
  private warnedAt = 0;
  /** Counts the fetches, so that only the latest is taken in. */
  private turn = 0;
  private jobs = 0;
  private queue = Promise.resolve();
  private isOutdated = false;

  constructor(private readonly subject: Subject) {
    Review.latest = this;
    this.ask = askingIn(subject.root);
    this.frame = new Frame(subject.folder, (key) => this.isListening && this.take(key));
    this.modes = { requirements: new RequirementMode(this, subject.scope), pairs: new PairMode(this) };
    this.mode = this.modes[subject.mode];
  }

  get isListening(): boolean {
    return !this.jobs && Date.now() - this.warnedAt > GLANCE_MILLISECONDS;
  }

  /** Whether the ticks, skips and undo history still apply. Pairs have no scope. */
  continuesWith({ root, scope, mode }: Subject): boolean {
    return root === this.subject.root && (mode === "pairs" || scope === this.subject.scope);
  }

  show(subject: Subject, phase: Phase): void {
    this.phase = phase;
    this.act(() => {
      this.mode = this.modes[subject.mode];
      this.mode.begin(subject);
    });
  }

  follow(phase: Phase): void {
    if (phase !== this.phase) this.notice = "";
    this.phase = phase;
    this.draw();
    this.refresh();
  }

  /** Whether the key was meant for the review. */
  press({ key, repeat, target }: KeyboardEvent): boolean {
    const isCharacter = key.length === 1;
    if (isCharacter && target instanceof HTMLInputElement) return false;
    if (!this.isListening || (repeat && !REPEATING_KEYS.includes(key))) return key === " ";
    return this.take(isCharacter ? key.toLowerCase() : key);
  }

  draw(): void {
    if (this !== Review.latest) return;
    const isRunning = this.phase === "running";
    const look = isRunning ? this.mode.draw() : this.stoppedLook();
    this.actions = isRunning && !look.isTyping ? [...look.actions, this.switchAction()] : look.actions;
    this.frame.draw(isRunning ? this.mode.element : this.blank, { ...look, actions: this.actions }, this.notice);
    document.body.ariaBusy = String(this.jobs > 0);
  }

  refresh(delayMilliseconds = 0): void {
    this.isOutdated = this.jobs > 0;
    if (this.isOutdated) return;
    const turn = ++this.turn;
    setTimeout(() => void this.load(turn), delayMilliseconds);
  }

  act(job: () => Promise<void> | void): void {
    this.jobs++;
    this.turn++;
    this.notice = "";
    document.body.ariaBusy = "true";
    this.queue = this.queue.then(job).catch(this.fail).then(async () => {
      await this.load(++this.turn);
      this.jobs--;
      this.draw();
      if (this.isOutdated) this.refresh();
    });
  }

  warn(message: string): void {
    // During a job, the notice is the server's reason for refusing it.
    if (!this.jobs || !this.notice) this.notice = message;
    this.warnedAt = Date.now();
  }

  private readonly fail = (error: unknown): void => {
    if (this.phase === "running") this.notice = messageOf(error);
  };

  private async load(turn: number): Promise<void> {
    if (turn !== this.turn || this.phase !== "running") return;
    try {
      const [takeIn, status] = await Promise.all([this.mode.fetch(), this.ask("status", {})]);
      if (turn !== this.turn) return;
      takeIn();
      this.doubted = doubtedIn(status);
    } catch (error) {
      if (turn === this.turn) this.fail(error);
    }
    this.draw();
  }

  private take(key: string): boolean {
    const action = this.actions.find((each) => each.key === key);
    action?.run?.();
    return action !== undefined || (this.phase === "running" && this.mode.press(key));
  }

  private switchAction(): Action {
    const isInPairs = this.mode === this.modes.pairs;
    const run = this.show.bind(this, { ...this.subject, id: undefined, pair: undefined, mode: isInPairs ? "requirements" : "pairs" }, this.phase);
    if (isInPairs) return { key: "m", label: "By requirement", run };
    return this.doubted ? { key: "m", label: `${this.doubted} stale or disputed`, run, look: "warning" } : { key: "m", label: "By pair", run };
  }

  private stoppedLook(): Look {
    if (this.phase === "starting") return { title: "The server is starting…", actions: [] };
    const run = () => void this.ask("restart", {});
    return { title: "The server is not running.", actions: [{ key: "Enter", label: "Restart Server", run, look: "primary" }] };
  }
}
