import { useSyncExternalStore } from "react";

const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

const systemTheme = () => (system.matches ? "dark" : "light");
// What is applied, not what is wanted: a chart takes its colours from the page as it then is.
const current = () => document.documentElement.style.colorScheme;

function apply() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? systemTheme();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme() {
  const next = current() === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem("theme");
  else localStorage.setItem("theme", next);
  apply();
}

export const useTheme = () => useSyncExternalStore(subscribe, current);

system.addEventListener("change", apply);
apply();
