import { useEffect, useState } from "react";

/** A value once it has held still for a moment. */
export function useSettled<Value extends string | number>(value: Value, milliseconds: number) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** An element's size, and whether it is in view. Give the element `ref`. */
export function useBox() {
  const [element, ref] = useState<HTMLElement | null>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [inView, setInView] = useState(false);
  useEffect(() => {
    if (!element) return;
    const observers = [
      new ResizeObserver(() =>
        setSize({ width: element.clientWidth, height: element.clientHeight }),
      ),
      new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false)),
    ];
    for (const observer of observers) observer.observe(element);
    return () => observers.forEach((observer) => observer.disconnect());
  }, [element]);
  return { ref, element, ...size, inView };
}
