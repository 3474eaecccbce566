import { type Cell, type Key, Key_Kind, Key_Unit } from "../api/types.ts";

export const formatCount = (count: number | bigint) => count.toLocaleString("en-US");

export const plural = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatNumber(value: number, digits = 4) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  if (Number.isSafeInteger(value)) return formatCount(value);
  const size = Math.abs(value);
  if (size >= 1e7 || size < 1e-3) return value.toExponential(digits - 1).replace(/\.?0*e/, "e");
  if (size >= 10 ** digits) return formatCount(Math.round(value));
  return String(Number(value.toPrecision(digits)));
}

export function formatDuration(seconds: number) {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(whole / unit));
  if (!minutes) return `${whole} s`;
  if (!hours) return `${minutes} min ${whole % 60} s`;
  return days ? `${days} d ${hours % 24} h` : `${hours} h ${minutes % 60} min`;
}

// Swedish writes times as ISO 8601 does, in the reader's own zone.
const clock = new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium" });

export function formatTime(unixMs: number | bigint) {
  const date = new Date(Number(unixMs));
  return Number.isNaN(date.getTime()) ? String(unixMs) : clock.format(date);
}

export function formatBytes(bytes: bigint) {
  const power = Math.min(4, Math.floor((String(bytes).length - 1) / 3));
  return `${formatNumber(Number(bytes) / 1000 ** power, 3)} ${" kMGT".charAt(power).trim()}B`;
}

/** Empty where the run has no value. A setting keeps every digit: two that differ must look so. */
export function formatCell(key: Key, cell: Cell | undefined) {
  if (cell?.value.case !== "number") return cell?.value.value ?? "";
  const { value } = cell.value;
  if (key.unit === Key_Unit.UNIX_MS) return formatTime(value);
  if (key.unit === Key_Unit.SECONDS) return formatDuration(value);
  return key.kind === Key_Kind.SETTING ? String(value) : formatNumber(value);
}
