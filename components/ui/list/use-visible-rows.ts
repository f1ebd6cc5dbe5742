"use client";

import { useEffect, useState, type RefObject } from "react";

export const ROW_HEIGHT_PIXELS = 40;
/** Rows are drawn in blocks, so that scrolling renders only when it crosses into another. */
const BLOCK_ROWS = 40;

/** The rows near the window. All have one height, so the rest can be two spacers. */
export function useVisibleRows(body: RefObject<HTMLElement | null>, count: number, enabled: boolean) {
  const [block, setBlock] = useState(0);
  useEffect(() => {
    if (!enabled) return;
    function measure() {
      const scrolledPast = -(body.current?.getBoundingClientRect().top ?? 0);
      setBlock(Math.max(0, Math.floor(scrolledPast / ROW_HEIGHT_PIXELS / BLOCK_ROWS)));
    }
    measure();
    window.addEventListener("scroll", measure, { passive: true });
    return () => window.removeEventListener("scroll", measure);
  }, [body, count, enabled]);
  if (!enabled) return { start: 0, end: count };
  const end = Math.min(count, (block + 3) * BLOCK_ROWS);
  return { start: Math.max(0, Math.min(end, block * BLOCK_ROWS) - BLOCK_ROWS), end };
}
