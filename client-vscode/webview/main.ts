/** The review panel's page. */

import { ToPage } from "../src/bridge";
import { announceReady, settle } from "./host";
import { Review } from "./review";

/** The keys that an element keeps for itself while it has the focus. */
const NATIVE_KEYS: Record<string, string[] | undefined> = {
  button: ["Enter", " "],
  input: ["ArrowLeft", "ArrowRight"],
  pre: ["PageDown", "PageUp"],
};

let review: Review | undefined;

window.addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  if (message.kind === "reply") {
    settle(message);
  } else if (message.kind === "changed") {
    review?.follow(message.phase);
  } else {
    if (!review?.continuesWith(message.subject)) review = new Review(message.subject);
    review.show(message.subject, message.phase);
  }
});
window.addEventListener("keydown", (event) => {
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  const isForControl = NATIVE_KEYS[(event.target as Element).localName]?.includes(event.key);
  if (!isShortcut && !isForControl && !event.isComposing && review?.press(event)) event.preventDefault();
});
announceReady();
