/** The review panel's page. */

import { ToPage } from "../src/bridge";
import { announceReady, settle } from "./host";
import { Review } from "./review";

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
  const isForControl = event.target instanceof HTMLButtonElement && ["Enter", " "].includes(event.key);
  if (!isShortcut && !isForControl && !event.isComposing && review?.press(event)) event.preventDefault();
});
announceReady();
