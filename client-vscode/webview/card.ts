/** An artifact's heading, place and text, with the shared words marked. */

import { headingOf, isCode } from "../src/links";
import { Artifact, Passage, Place } from "../src/protocol";
import { make } from "./dom";
import { Ask } from "./host";

const LINES_OF_CONTEXT = 3;

export function card(id: string, artifact: Artifact, passage: Passage, ask: Ask, match?: { index: number; line: number }): HTMLElement {
  const place: Place = { path: artifact.path, line: match?.line ?? artifact.line };
  const lines = linesOf(passage);
  if (match) lines[match.index]?.classList.add("match");
  const where = `${place.path}:${place.line}`;
  return make(
    "section",
    { id, className: "card" },
    make("h2", {}, headingOf(artifact)),
    make("a", { title: where, onclick: () => void ask("open", place) }, where),
    make("pre", { className: isCode(artifact) ? "code" : "prose", tabIndex: 0 }, ...lines),
  );
}

export function scrollToMatch(within: Element): void {
  const line = within.querySelector<HTMLElement>(".match");
  const text = line?.parentElement;
  if (line && text) text.scrollTop = line.offsetTop - LINES_OF_CONTEXT * parseFloat(getComputedStyle(text).lineHeight);
}

/** Whether the key was one that scrolls. */
export function scrollByKey(within: Element | null, key: string): boolean {
  const direction = { PageDown: 1, PageUp: -1 }[key];
  const text = within?.querySelector("pre");
  if (direction) text?.scrollBy(0, direction * 0.8 * text.clientHeight);
  return direction !== undefined;
}

function linesOf(passage: Passage): HTMLElement[] {
  const lines = [make("div", {})];
  for (const [text, isShared] of passage) {
    text.split("\n").forEach((piece, index) => {
      if (index) lines.push(make("div", {}));
      if (piece) lines.at(-1)?.append(isShared ? make("mark", {}, piece) : piece);
    });
  }
  return lines;
}
