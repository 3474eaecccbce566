import { useEffect, useRef, useState } from "react";
import type uPlot from "uplot";
import { Swatch } from "../parts/badges.tsx";
import { useBox } from "../parts/hooks.ts";
import { useTheme } from "../shell/theme.ts";
import { formatCount, formatNumber } from "../text/format.ts";
import { type Line, nearest } from "./line.ts";
import { createPlot, dataOf, type Scene } from "./drawing.ts";

const READING_HEIGHT = 22;

function Reading({ line, step }: { line: Line; step: number }) {
  const bucket = nearest(line, step);
  if (!bucket) return null;
  const { firstStep, lastStep, value, min, max, nonFinite } = bucket;
  const spread = min < max ? `${formatNumber(min)} to ${formatNumber(max)}` : "";
  const unsmoothed = min === max && min !== value ? `raw ${formatNumber(min)}` : "";
  return (
    <tr>
      <td className="clipped">
        <Swatch color={line.color} /> {line.name}
      </td>
      <th>{Number.isFinite(value) && formatNumber(value)}</th>
      <td className="muted">
        {spread || unsmoothed} {nonFinite > 0 && <span className="bad">✕</span>}
      </td>
      <td className="muted">
        step {[...new Set([firstStep, lastStep])].map(formatCount).join("–")}
      </td>
    </tr>
  );
}

/** A uPlot, with the values under the pointer. */
export function Plot({ scene, log, label }: { scene: Scene; log: boolean; label: string }) {
  const { ref, element, width, height } = useBox();
  const theme = useTheme();
  const [hover, setHover] = useState<number>();
  const plot = useRef<uPlot>(undefined);
  const latest = useRef(scene);
  const colors = scene.lines.map((line) => line.color).join();

  useEffect(() => {
    latest.current = scene;
  }, [scene]);
  useEffect(() => {
    if (!element) return;
    const created = (plot.current = createPlot(element, log, () => latest.current, setHover));
    return () => created.destroy();
  }, [element, log, theme, colors]);
  // New data goes into the same plot, so that a drag outlasts it.
  useEffect(() => plot.current?.setData(dataOf(scene.lines)), [scene]);
  useEffect(() => {
    if (width > 0) plot.current?.setSize({ width, height });
  }, [width, height]);

  const roomBelow = innerHeight - (element?.getBoundingClientRect().bottom ?? 0);
  const middle = (scene.steps[0] + scene.steps[1]) / 2;
  return (
    <>
      <div className="plot" ref={ref} role="img" aria-label={label} />
      {hover !== undefined && (
        <table
          className="readings"
          role="tooltip"
          data-above={roomBelow < READING_HEIGHT * scene.lines.length}
          data-side={hover < middle ? "right" : "left"}
        >
          <tbody>
            {scene.lines.map((line, i) => (
              <Reading key={i} line={line} step={hover} />
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
