import { type PointerEvent, useState } from "react";
import { extentOf, type Range } from "../charts/scale.ts";
import type { Axis } from "./axis.ts";

const TOP = 48;
const LENGTH = 340;
export const HEIGHT = TOP + LENGTH + 56;

export const heightOf = (place: number) => TOP + (1 - place) * LENGTH;

const shortened = (text: string, most: number) =>
  text.length > most ? `…${text.slice(1 - most)}` : text;

interface Props {
  axis: Axis;
  x: number;
  brush: Range | undefined;
  onBrush: (places: Range | undefined) => void;
}

/** One upright axis. A drag along it keeps the runs in that stretch, and a click keeps all again. */
export function AxisView({ axis, x, brush, onBrush }: Props) {
  const [drag, setDrag] = useState<Range>();
  const placeAt = (event: PointerEvent<SVGElement>) =>
    1 - (event.clientY - event.currentTarget.getBoundingClientRect().top - TOP / 4) / LENGTH;
  const shown = drag ? extentOf(drag) : brush;
  return (
    <g className="axis" transform={`translate(${x})`}>
      <text className="name" y={TOP - 22}>
        <title>{axis.name}</title>
        {shortened(axis.name, 24)}
      </text>
      <line y1={heightOf(0)} y2={heightOf(1)} />
      {axis.ticks.map(({ place, label }) => (
        <g key={place} transform={`translate(0 ${heightOf(place)})`}>
          <line x2={-4} />
          <text x={-8} dy="0.32em">
            {shortened(label, 16)}
          </text>
        </g>
      ))}
      {shown && (
        <rect
          className="brush"
          x={-7}
          width={14}
          y={heightOf(shown[1])}
          height={(shown[1] - shown[0]) * LENGTH}
        />
      )}
      <rect
        className="handle"
        aria-label={`Axis ${axis.name}`}
        x={-14}
        width={28}
        y={TOP - TOP / 4}
        height={HEIGHT - TOP}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([placeAt(event), placeAt(event)]);
        }}
        onPointerMove={(event) => {
          if (drag) setDrag([drag[0], placeAt(event)]);
        }}
        onPointerUp={() => {
          setDrag(undefined);
          onBrush(shown && shown[1] - shown[0] > 0.01 ? shown : undefined);
        }}
      />
    </g>
  );
}
