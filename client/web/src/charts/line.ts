import type { ReadCurveResponse } from "../api/types.ts";

/** Neighbouring points of a series. A value is NaN where none of them can be drawn. */
export interface Bucket {
  step: number;
  firstStep: number;
  lastStep: number;
  min: number;
  max: number;
  /** The mean, smoothed. */
  value: number;
  /** How many points are NaN or infinite. */
  nonFinite: number;
  /** Whether it has a point that a log scale cannot show. */
  offScale: boolean;
}

/** One run's curve in a chart. */
export interface Line {
  name: string;
  color: string;
  buckets: Bucket[];
  resumeSteps: number[];
}

/** Smoothing is a moving average whose start is not pulled towards 0, and which NaN cannot spoil. */
export function bucketsOf(curve: ReadCurveResponse, smoothing: number, log: boolean): Bucket[] {
  const drawable = (value = NaN) => (log && value <= 0 ? NaN : value);
  let sum = 0;
  let weight = 0;
  return curve.mean.map((mean, i) => {
    if (Number.isFinite(mean)) {
      sum = sum * smoothing + mean;
      weight = weight * smoothing + 1;
    }
    const firstStep = Number(curve.firstSteps[i]);
    const lastStep = Number(curve.lastSteps[i]);
    return {
      step: (firstStep + lastStep) / 2,
      firstStep,
      lastStep,
      min: drawable(curve.min[i]),
      max: drawable(curve.max[i]),
      value: drawable(Number.isFinite(mean) ? sum / weight : NaN),
      nonFinite: Number(curve.nonFinite[i]),
      offScale: log && (curve.min[i] ?? NaN) <= 0,
    };
  });
}

export function nearest({ buckets }: Line, step: number) {
  const distance = (bucket: Bucket) => Math.abs(bucket.step - step);
  return buckets.reduce<Bucket | undefined>(
    (best, bucket) => (best && distance(best) <= distance(bucket) ? best : bucket),
    undefined,
  );
}
