/** An artifact's heading, place and text, with the shared words marked. */

import { headingOf, isCode } from "../src/links";
import { Artifact, Passage, Place } from "../src/protocol";
import { make } from "./dom";
import { Ask } from "./host";

const SHARE_ABOVE_MATCH = 0.2;
/** How far each key scrolls, as shares of the visible width and height. */
const SCROLLING: Record<string, [number, number] | undefined> = { PageDown: [0, 0.8], PageUp: [0, -0.8], ArrowRight: [0.5, 0], ArrowLeft: [-0.5, 0] };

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
  if (line && text) text.scrollTop = line.offsetTop - SHARE_ABOVE_MATCH * text.clientHeight;
}

/** Whether the key was one that scrolls. */
export function scrollByKey(within: Element | null, key: string): boolean {
  const shares = SCROLLING[key];
  const text = within?.querySelector("pre");
  if (shares) text?.scrollBy(shares[0] * text.clientWidth, shares[1] * text.clientHeight);
  return shares !== undefined;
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
