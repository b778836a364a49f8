import * as vscode from "vscode";

const QUIET_MILLISECONDS = 500;

/** Times the redraws of tree views. VS Code loses the children of rows if two redraws overlap. */
export class Redraws implements vscode.Disposable {
  private readonly due = new vscode.EventEmitter<undefined>();
  readonly onDue = this.due.event;
  private loading = 0;
  /** When a view last got rows. Undefined if none has since the last redraw, so that none is out of date. */
  private loadedAt: number | undefined;
  private timer: NodeJS.Timeout | undefined;

  async load<Rows>(job: () => Promise<Rows> | Rows): Promise<Rows> {
    this.loading++;
    try {
      return await job();
    } finally {
      this.loading--;
      this.loadedAt = Date.now();
    }
  }

  request(): void {
    clearTimeout(this.timer);
    if (this.loading || Date.now() - (this.loadedAt ?? 0) < QUIET_MILLISECONDS) {
      this.timer = setTimeout(this.request.bind(this), QUIET_MILLISECONDS);
    } else if (this.loadedAt) {
      this.loadedAt = undefined;
      this.due.fire(undefined);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.due.dispose();
  }
}
