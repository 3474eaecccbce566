export type Range = [low: number, high: number];

/** The least and the greatest. Infinite where there are no values. */
export const extentOf = (values: number[]) =>
  values.reduce<Range>(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );

/** A range for an axis: a little wider than the values, and never of no width. */
export function padded([low, high]: Range, log: boolean): Range {
  if (low > high) return log ? [0.1, 1] : [0, 1];
  if (log) return padded([Math.log10(low), Math.log10(high)], false).map((x) => 10 ** x) as Range;
  const flat = high - low <= Math.abs(high) * 1e-12;
  const margin = flat ? Math.abs(high) / 10 || 1 : high / 20 - low / 20;
  return [low - margin, high + margin];
}

function multiples([low, high]: Range, count: number, least: number) {
  const rough = Math.max(least, high / count - low / count);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough * 0.8) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) =>
    Number(((first + i) * step).toPrecision(14)),
  );
}

/** About `count` round values in a range. */
export function ticks([low, high]: Range, count: number, kind: "linear" | "log" | "whole") {
  if (kind !== "log" || high / low < 8) {
    return multiples([low, high], count, kind === "whole" ? 1 : 1e-300);
  }
  const powers: Range = [Math.floor(Math.log10(low)), Math.log10(high)];
  const factors = high / low < 200 ? [1, 2, 5] : [1];
  return multiples(powers, count, 1)
    .flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
    .filter((value) => value >= low && value <= high);
}
