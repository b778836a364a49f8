/** An artifact's heading, place and text, with the shared words marked. */

import { headingOf, isCode } from "../src/links";
import { Artifact, Passage, Place, Rendered } from "../src/protocol";
import { make } from "./dom";
import { Ask } from "./host";

const SHARE_ABOVE_MATCH = 0.2;
/** How far each key scrolls, as shares of the visible width and height. */
const SCROLLING: Record<string, [number, number] | undefined> = { PageDown: [0, 0.8], PageUp: [0, -0.8], ArrowRight: [0.5, 0], ArrowLeft: [-0.5, 0] };
const TAGS = new Set("p ul ol li b strong em s code pre blockquote h4 br table thead tbody tr th td mark".split(" "));

interface Text {
  passage?: Passage;
  rendered?: Rendered[];
}

export function card(id: string, artifact: Artifact, text: Text, ask: Ask, match?: { index: number; line: number }): HTMLElement {
  const place: Place = { path: artifact.path, line: match?.line ?? artifact.line };
  const lines = linesOf(text.passage ?? []);
  if (match) lines[match.index]?.classList.add("match");
  const where = `${place.path}:${place.line}`;
  return make(
    "section",
    { id, className: "card" },
    make("h2", {}, headingOf(artifact)),
    make("a", { title: where, onclick: () => void ask("open", place) }, where),
    text.rendered?.length
      ? make("div", { className: "text prose", tabIndex: 0 }, ...text.rendered.map(drawn))
      : make("pre", { className: isCode(artifact) ? "text code" : "text prose", tabIndex: 0 }, ...lines),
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
  const text = within?.querySelector(".text");
  if (shares) text?.scrollBy(shares[0] * text.clientWidth, shares[1] * text.clientHeight);
  return shares !== undefined;
}

function drawn(node: Rendered): Node | string {
  if (typeof node === "string") return node;
  const [tag, ...children] = node;
  return make((TAGS.has(tag) ? tag : "span") as "span", {}, ...children.map(drawn));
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
