/** The page's whole state is in the address, after `#`, so that links and Back work from a file. */

export const ITEM = "item";

/** @param {string} tab @param {Record<string, string> | URLSearchParams} [filter] */
export function addressOf(tab, filter = {}) {
  const query = new URLSearchParams(filter).toString();
  return `#${tab}${query && `?${query}`}`;
}

export function here() {
  const [tab = "", ...query] = location.hash.slice(1).split("?");
  return { tab, filter: new URLSearchParams(query.join("?")) };
}

/**
 * @param {string} key
 * @param {string} value
 * @param {boolean} isAStep Whether Back should undo it, as it should not each typed letter.
 */
export function setFilter(key, value, isAStep) {
  const { tab, filter } = here();
  if (key !== "rows") filter.delete("rows");
  if (value) filter.set(key, value);
  else filter.delete(key);
  history[isAStep ? "pushState" : "replaceState"](null, "", addressOf(tab, filter));
  return filter;
}
