import { formatCount } from "../text/format.ts";
import { MOST_SMOOTHING, useChartSettings } from "./settings.ts";

export function Controls() {
  const { smoothing, log, zoom, setSmoothing, setLog, setZoom } = useChartSettings();
  return (
    <div className="controls">
      {zoom ? (
        <button title="Show every step again" onClick={() => setZoom()}>
          Steps {zoom.map(formatCount).join(" to ")} ✕
        </button>
      ) : (
        <span className="muted">Drag to zoom</span>
      )}
      <label>
        Smoothing
        <input
          type="range"
          max={MOST_SMOOTHING}
          step={0.03}
          value={smoothing}
          onChange={(event) => setSmoothing(event.target.valueAsNumber)}
        />
        <span className="muted">{smoothing.toFixed(2)}</span>
      </label>
      <label>
        <input type="checkbox" checked={log} onChange={(event) => setLog(event.target.checked)} />
        Log scale
      </label>
    </div>
  );
}
