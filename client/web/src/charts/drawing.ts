import uPlot from "uplot";
import { formatNumber } from "../text/format.ts";
import type { Line } from "./line.ts";
import { drawExtremes, drawNonFinite, drawResumes } from "./marks.ts";
import { extentOf, padded, type Range, ticks } from "./scale.ts";

/** All that changes while a plot lives. */
export interface Scene {
  lines: Line[];
  steps: Range;
  values: Range;
  onZoom: (steps: Range | undefined) => void;
}

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 4,
});

/** Short labels, unless two would then read the same. */
function labelled(values: number[]) {
  const [, largest] = extentOf(values.map(Math.abs));
  const inThousands = largest >= 1e4 && largest < 1e15;
  const short = values.map((x) =>
    inThousands && Math.abs(x) >= 1 ? compact.format(x) : formatNumber(x),
  );
  return new Set(short).size === short.length ? short : values.map((x) => formatNumber(x, 12));
}

export const dataOf = (lines: Line[]) =>
  uPlot.join(
    lines.map(({ buckets }) => [
      buckets.map(({ step }) => step),
      buckets.map(({ value }) => (Number.isFinite(value) ? value : null)),
    ]),
  );

/** A plot for one set of colours and one kind of scale. It reads the scene whenever it draws. */
export function createPlot(
  parent: HTMLElement,
  log: boolean,
  scene: () => Scene,
  onHover: (step: number | undefined) => void,
) {
  const style = getComputedStyle(parent);
  const axis: uPlot.Axis = {
    stroke: style.color,
    font: `11px ${style.fontFamily}`,
    grid: { stroke: style.borderTopColor, width: 1 },
    ticks: { show: false },
    // The ticks are our own, but uPlot draws no axis unless one of these spacings fits.
    incrs: [Number.MAX_VALUE],
    filter: (_, values) => values,
    values: (_, values) => labelled(values),
  };
  const options: uPlot.Options = {
    width: parent.clientWidth,
    height: parent.clientHeight,
    padding: [12, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { size: 7 }, drag: { setScale: false, dist: 4 } },
    scales: {
      x: { time: false, range: () => scene().steps },
      // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- it is only a type
      y: { distr: log ? 3 : 1, range: () => padded(scene().values, log) },
    },
    axes: [
      {
        ...axis,
        size: 26,
        splits: (plot, _, low, high) => ticks([low, high], plot.width / 100, "whole"),
      },
      {
        ...axis,
        size: (_, labels: string[] | null) =>
          14 + 6.5 * Math.max(4, ...(labels ?? []).map((label) => label.length)),
        splits: (_, __, low, high) => ticks([low, high], 5, log ? "log" : "linear"),
      },
    ],
    series: [
      {},
      ...scene().lines.map(({ color }, i): uPlot.Series => ({
        stroke: color,
        width: 1.75,
        points: {
          show: () => (scene().lines[i]?.buckets.length ?? 0) <= 12,
          size: 5,
          fill: color,
        },
      })),
    ],
    hooks: {
      drawAxes: [
        (plot) => {
          const { lines } = scene();
          for (const line of lines) drawExtremes(plot, line, lines.length > 2 ? 0.18 : 0.32);
        },
      ],
      draw: [
        (plot) => {
          for (const line of scene().lines) {
            drawResumes(plot, line);
            drawNonFinite(plot, line);
          }
        },
      ],
      setCursor: [
        (plot) => {
          const { left = -1 } = plot.cursor;
          onHover(left < 0 ? undefined : plot.posToVal(left, "x"));
        },
      ],
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          if (width === 0) return;
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          const stepAt = (x: number) => plot.posToVal(x, "x");
          scene().onZoom([Math.floor(stepAt(left)), Math.ceil(stepAt(left + width))]);
        },
      ],
    },
  };
  const plot = new uPlot(options, dataOf(scene().lines), parent);
  plot.over.addEventListener("dblclick", () => scene().onZoom(undefined));
  return plot;
}
