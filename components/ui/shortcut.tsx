"use client";

import { useEffect, useEffectEvent, type ReactNode } from "react";
import { usePreferences } from "./preferences";

const OWNS_ITS_KEYS = "input:not([type=checkbox]), textarea, select, [contenteditable], [role=dialog], [role=menu]";

/** True for a bare key press that no field, dialog, menu or earlier shortcut has a claim on. */
export function isShortcutPress(event: KeyboardEvent) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return false;
  return !(event.target instanceof Element && event.target.closest(OWNS_ITS_KEYS));
}

/** Runs `action` on a single key, unless the person has turned single-key shortcuts off. */
export function useShortcut(key: string | undefined, action: () => void, enabled = true) {
  const { shortcuts } = usePreferences();
  const run = useEffectEvent(action);
  const active = enabled && key !== undefined && (shortcuts === "on" || key === "Escape");
  useEffect(() => {
    if (!active) return;
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== key || !isShortcutPress(event)) return;
      event.preventDefault();
      run();
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [key, active]);
}

export function Kbd({ children }: { children: ReactNode }) {
  return (
    <kbd className="inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border border-current/25 px-1 font-sans text-[11px] font-medium">
      {children}
    </kbd>
  );
}
