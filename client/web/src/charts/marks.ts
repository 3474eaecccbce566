// What is drawn beside the lines that uPlot draws.

import uPlot from "uplot";
import type { Line } from "./line.ts";

const NON_FINITE = "#e5484d";

function stroke(plot: uPlot, style: Partial<CanvasRenderingContext2D>, trace: () => void) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(
    bbox.left - 6 * uPlot.pxRatio,
    0,
    bbox.width + 12 * uPlot.pxRatio,
    bbox.top + bbox.height,
  );
  ctx.clip();
  Object.assign(ctx, { lineWidth: uPlot.pxRatio, lineJoin: "round" }, style).beginPath();
  trace();
  ctx.stroke();
  ctx.restore();
}

/** Every bucket's least and greatest value, faintly, so that no mean or smoothing hides a spike. */
export function drawExtremes(plot: uPlot, line: Line, globalAlpha: number) {
  stroke(plot, { strokeStyle: line.color, globalAlpha }, () => {
    for (const { step, min, max } of line.buckets) {
      const x = plot.valToPos(step, "x", true);
      for (const value of [min, max].filter(Number.isFinite)) {
        plot.ctx.lineTo(x, plot.valToPos(value, "y", true));
      }
    }
  });
}

/** A dashed rule where the run was resumed. */
export function drawResumes(plot: uPlot, line: Line) {
  const { ctx, bbox } = plot;
  stroke(plot, { strokeStyle: line.color }, () => {
    ctx.setLineDash([4 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
    for (const step of line.resumeSteps) {
      const x = Math.round(plot.valToPos(step, "x", true)) + 0.5;
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
    }
  });
}

/** A cross above each bucket that holds a NaN or an infinity. */
export function drawNonFinite(plot: uPlot, line: Line) {
  const arm = 3.5 * uPlot.pxRatio;
  const y = plot.bbox.top - 1.5 * arm;
  stroke(plot, { strokeStyle: NON_FINITE, lineWidth: 2 * uPlot.pxRatio }, () => {
    for (const { step } of line.buckets.filter((bucket) => bucket.nonFinite > 0)) {
      const x = plot.valToPos(step, "x", true);
      for (const slope of [arm, -arm]) {
        plot.ctx.moveTo(x - arm, y - slope);
        plot.ctx.lineTo(x + arm, y + slope);
      }
    }
  });
}
