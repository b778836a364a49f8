import { make, patch } from "./dom";
import { Action, Look } from "./mode";

const KEY_NAMES: Record<string, string | undefined> = { Enter: "Enter", Escape: "Esc" };

/** The header, notice and buttons around either mode. */
export class Frame {
  private readonly header = make("header", {});
  private readonly notice = make("div", { id: "notice", role: "alert" });
  private readonly footer = make("footer", {});

  constructor(
    private readonly folder: string,
    /** A button presses its key, so that both always do the same. */
    private readonly press: (key: string) => void,
  ) {}

  draw(main: HTMLElement, look: Look, notice: string): void {
    if (!main.isConnected) document.body.replaceChildren(this.header, main, this.notice, this.footer);
    const folder = make("span", { id: "folder" }, [this.folder, look.scope].filter(Boolean).join(" › "));
    patch(this.header, make("h1", {}, look.title), folder, ...progressBar(look));
    patch(this.notice, ...(notice ? [make("p", {}, notice)] : []));
    patch(this.footer, ...look.actions.map((action) => this.button(action)), make("span", { id: "hint" }, look.hint ?? ""));
  }

  private button({ key, label, run, look }: Action): HTMLElement {
    const onclick = (event: MouseEvent) => {
      // After a click Enter and Space belong to the review again, and not to this button.
      if (event.detail) document.body.focus();
      if (event.detail < 2) this.press(key);
    };
    return make("button", { className: look ?? "", disabled: !run, onclick }, label, make("kbd", {}, KEY_NAMES[key] ?? key.toUpperCase()));
  }
}

function progressBar({ progress }: Look): HTMLElement[] {
  if (!progress) return [];
  return [make("progress", { value: progress.done, max: Math.max(1, progress.total) }), make("span", { id: "progress" }, progress.text)];
}
