/** What a way of reviewing and the review around it expect of each other. */

import { Subject } from "../src/bridge";
import { Ask } from "./host";

/** About how long it takes to notice that something on screen is new. */
export const GLANCE_MILLISECONDS = 600;

/** A button and its key. Without `run` it is disabled. */
export interface Action {
  key: string;
  label: string;
  run: (() => void) | undefined;
  look?: "primary" | "warning";
}

export interface Look {
  title: string;
  scope?: string;
  progress?: { done: number; total: number; text: string };
  actions: Action[];
  /** The keys that have no button. */
  hint?: string;
  /** Letters go into a text box, and so are no commands. */
  isTyping?: boolean;
}

export interface Mode {
  readonly element: HTMLElement;
  /** Goes to the requirement or pair that the subject begins with, if it has one. */
  begin(subject: Subject): void;
  /** Asks the server. The result takes in the reply, and is not called if that has been overtaken. */
  fetch(): Promise<() => void>;
  /** Brings `element` up to date, and says what goes around it. */
  draw(): Look;
  /** Whether it used a key that no action has. */
  press(key: string): boolean;
}

export interface Shell {
  readonly ask: Ask;
  draw(): void;
  refresh(delayMilliseconds?: number): void;
  /** Does a job and draws what follows. Until then input is ignored, since it would answer unseen. */
  act(job: () => Promise<void> | void): void;
  /** Points out a change, and ignores input until the user can have noticed it. */
  warn(message: string): void;
  readonly isListening: boolean;
}
