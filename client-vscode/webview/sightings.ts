import { GLANCE_MILLISECONDS } from "./mode";

const VISIBLE_SHARE = 0.9;

/** Tells which rows have stayed on screen for long enough to be read. A row is named by its `data-id`. */
export class Sightings {
  private readonly timers = new Map<string, number>();
  private readonly observer = new IntersectionObserver(
    (entries) => {
      for (const { target, intersectionRatio } of entries) {
        const id = idOf(target);
        if (intersectionRatio < VISIBLE_SHARE) this.cancel(id);
        else if (!this.timers.has(id)) this.timers.set(id, window.setTimeout(this.onSeen, GLANCE_MILLISECONDS, id));
      }
    },
    { threshold: VISIBLE_SHARE },
  );

  constructor(private readonly onSeen: (id: string) => void) {}

  /** Watches these rows and no others. One that was only redrawn keeps its time. */
  watch(rows: Element[]): void {
    const ids = rows.map(idOf);
    for (const id of this.timers.keys()) if (!ids.includes(id)) this.cancel(id);
    this.observer.disconnect();
    for (const row of rows) this.observer.observe(row);
  }

  private cancel(id: string): void {
    clearTimeout(this.timers.get(id));
    this.timers.delete(id);
  }
}

export function idOf(row: Element): string {
  return row.getAttribute("data-id") ?? "";
}
