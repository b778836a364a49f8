/** The messages between the extension and the review panel's page. */

import { Commands, Folder, Pair, Place } from "./protocol";
import type { Phase } from "./server";

/** What to review. A review stays in one folder. */
export interface Subject extends Folder {
  mode: "requirements" | "pairs";
  /** An item's id, or a path relative to the root. */
  scope?: string;
  /** The requirement to begin with. */
  id?: string;
  /** The pair to begin with. */
  pair?: Pair;
}

/** What the page can ask for, each with its argument and its result. */
export interface Requests extends Pick<Commands, "status" | "candidates" | "question" | "accept" | "reject" | "decide" | "undo"> {
  open: [Place, unknown];
  restart: [object, unknown];
}

export type Request = { [Name in keyof Requests]: { serial: number; root: string; name: Name; argument: Requests[Name][0] } }[keyof Requests];

export type FromPage = "ready" | Request;

export type ToPage =
  | { kind: "show"; subject: Subject; phase: Phase }
  | { kind: "changed"; phase: Phase }
  | { kind: "reply"; serial: number; result?: unknown; error?: string };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
