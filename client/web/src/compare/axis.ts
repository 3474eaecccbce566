import { extentOf, padded, type Range, ticks } from "../charts/scale.ts";
import { formatCell, formatNumber } from "../text/format.ts";
import type { Column } from "./columns.ts";

/** Below the axis, which runs from 0 to 1: the place of values that are missing or not finite. */
export const NOWHERE = -0.09;

export interface Axis {
  name: string;
  /** Each run's place. */
  places: number[];
  ticks: { place: number; label: string }[];
}

function numericAxis(values: number[]) {
  const finite = values.filter(Number.isFinite);
  const [least, most] = extentOf(finite);
  const log = least > 0 && most / least >= 30;
  const range = padded([least, most], log);
  const warp = log ? Math.log : (value: number) => value;
  const [low, high] = range.map(warp) as Range;
  const placeOf = (value: number) =>
    Number.isFinite(value) ? (warp(value) - low) / (high - low) : NOWHERE;
  const distinct = [...new Set(finite)];
  const apart = (a: number) =>
    distinct.every((b) => a === b || Math.abs(placeOf(a) - placeOf(b)) > 0.05);
  // A few values, as in a grid search, label themselves.
  const marks =
    distinct.length <= 6 && distinct.every(apart)
      ? distinct
      : ticks(range, 6, log ? "log" : finite.every(Number.isInteger) ? "whole" : "linear");
  return {
    places: values.map(placeOf),
    ticks: marks.map((value) => ({ place: placeOf(value), label: formatNumber(value) })),
  };
}

function wordAxis(texts: string[]) {
  const words = [...new Set(texts)].filter(Boolean);
  words.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const placeOf = (text: string) => (text ? (words.indexOf(text) + 0.5) / words.length : NOWHERE);
  const stride = Math.ceil(words.length / 20);
  return {
    places: texts.map(placeOf),
    ticks: words
      .filter((_, i) => i % stride === 0)
      .map((label) => ({ place: placeOf(label), label })),
  };
}

/** Numbers are to scale, logarithmic where they span much; words are evenly spaced. */
export function axisOf({ key, cells }: Column): Axis {
  const axis = cells.some((cell) => cell?.value.case === "text")
    ? wordAxis(cells.map((cell) => formatCell(key, cell)))
    : numericAxis(cells.map((cell) => Number(cell?.value.value)));
  if (axis.places.includes(NOWHERE)) axis.ticks.push({ place: NOWHERE, label: "none or NaN" });
  return { name: key.name, ...axis };
}
