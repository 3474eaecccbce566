const PREFIXES = ["val/loss", "val/", "train/loss", "train/", "test/"];

function rankOf(name: string) {
  if (name.startsWith("system/")) return PREFIXES.length + 1;
  const rank = PREFIXES.findIndex((prefix) => name.replace(/^([a-z]+)_/, "$1/").startsWith(prefix));
  return rank < 0 ? PREFIXES.length : rank;
}

/** Each metric once, with those that say most about a run first. */
export const byInterest = (names: string[]) =>
  [...new Set(names)].sort((a, b) => rankOf(a) - rankOf(b) || a.localeCompare(b));

/** A few metrics that sum runs up: on validation data, and then the training loss. */
export function headline(names: string[], count: number) {
  const sorted = byInterest(names);
  const validation = sorted.filter((name) => name.startsWith("val/")).slice(0, count - 1);
  return [...validation, ...sorted.filter((name) => !name.startsWith("val/"))].slice(0, count);
}
