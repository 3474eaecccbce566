import { useAddress } from "../shell/address.ts";
import type { Range } from "./scale.ts";

export const MOST_SMOOTHING = 0.99;

/** What all the charts of a view share. Nonsense in the URL counts as nothing. */
export function useChartSettings() {
  const address = useAddress();
  const [, from, to] = /^(-?\d{1,15})_(-?\d{1,15})$/.exec(address.text("steps")) ?? [];
  const zoom: Range = [Number(from), Number(to)];
  return {
    smoothing: Math.min(MOST_SMOOTHING, Math.max(0, Number(address.text("smooth")) || 0)),
    log: address.flag("log"),
    zoom: zoom[0] < zoom[1] ? zoom : undefined,
    setSmoothing: (value: number) => address.set({ smooth: value > 0 && String(value) }),
    setLog: (log: boolean) => address.set({ log }),
    setZoom: (steps?: Range) => address.set({ steps: steps?.join("_") ?? "" }, { step: true }),
  };
}
