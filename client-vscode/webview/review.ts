/** Draws the review panel. Text from the workspace only ever becomes text nodes. */

import { Artifact, labelOf, Passage, Question, ReviewMove, ReviewState, stateOf } from "../src/protocol";

const editor = acquireVsCodeApi();
const KEYS: Record<string, ReviewMove | undefined> = { a: "accept", r: "reject", s: "skip", u: "undo" };
/** A key pressed before the next question is drawn would answer it unseen. */
let isWaiting = true;

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function send(move: ReviewMove): void {
  if (isWaiting) return;
  isWaiting = move !== "source" && move !== "target";
  editor.postMessage(move);
}

function sending(move: ReviewMove): () => void {
  return () => {
    send(move);
  };
}

function end(artifact: Artifact, passage: Passage, side: ReviewMove): HTMLElement {
  const label = labelOf(artifact);
  const isCode = label === artifact.title;
  const pieces = passage.map(([text, isShared]) => (isShared ? make("mark", {}, text) : text));
  return make(
    "section",
    { id: side },
    make("h2", {}, isCode ? label : `${label} ${artifact.title}`),
    make("a", { onclick: sending(side) }, `${artifact.path}:${artifact.line}`),
    make("pre", { className: isCode ? "" : "prose" }, ...pieces),
  );
}

function notes({ words, notes, diff }: Question): HTMLElement {
  const lines = [`Shared words: ${words.join(", ") || "none"}`, ...notes].map((note) => make("div", {}, note));
  const changes = diff.map((line) => make("div", { className: line.startsWith("-") ? "went" : "came" }, line));
  return make("div", { id: "notes" }, ...lines, ...changes);
}

function draw({ question, answered, missing, canUndo }: ReviewState): void {
  const isStale = question?.link.stale ?? false;
  const button = (move: ReviewMove, title: string, isEnabled = question !== null) =>
    make("button", { value: move, disabled: !isEnabled, onclick: sending(move) }, title, make("kbd", {}, move.charAt(0).toUpperCase()));
  const asking = isStale ? "Does this link still hold?" : "Are these two linked?";
  const header = make(
    "header",
    {},
    make("h1", {}, question ? asking : "There is nothing left to ask."),
    make("span", {}, question ? stateOf(question.link) : ""),
    make("progress", { value: answered, max: Math.max(1, answered + missing) }),
    make("span", { id: "progress" }, `${answered} answered · about ${missing} links left to find`),
  );
  const ends = question
    ? [end(question.link.source, question.passages[0], "source"), end(question.link.target, question.passages[1], "target")]
    : [];
  const footer = make(
    "footer",
    {},
    button("accept", isStale ? "Confirm" : "Accept"),
    button("reject", isStale ? "Drop" : "Reject"),
    button("skip", "Skip"),
    button("undo", "Undo", canUndo),
  );
  document.body.replaceChildren(header, make("main", {}, ...ends), question ? notes(question) : "", footer);
  document.body.focus();
  isWaiting = false;
}

window.addEventListener("message", (event: MessageEvent<ReviewState>) => {
  draw(event.data);
});
window.addEventListener("keydown", (event) => {
  const move = KEYS[event.key.toLowerCase()];
  if (move && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) send(move);
});
editor.postMessage("ready");
