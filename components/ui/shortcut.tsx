"use client";

import { createContext, use, useEffect, useEffectEvent, useSyncExternalStore, type ReactNode } from "react";
import { usePreferences } from "./preferences";

const OWNS_ITS_KEYS = "input:not([type=checkbox]), textarea, select, [contenteditable], [role=menu]";

/** The id of the dialog around a component. While the focus is in a dialog, only that dialog's shortcuts work. */
export const ShortcutScope = createContext<string | undefined>(undefined);

/** True for a bare key press that no field, menu, other dialog or earlier shortcut has a claim on. */
export function isShortcutPress(event: KeyboardEvent, scope?: string) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return false;
  const target = event.target instanceof Element ? event.target : document.body;
  return !target.closest(OWNS_ITS_KEYS) && target.closest("[role=dialog]")?.id === scope;
}

/** Runs `action` on a single key, unless the person has turned single-key shortcuts off. */
export function useShortcut(key: string | undefined, action: () => void, enabled = true, { repeats = false } = {}) {
  const { shortcuts } = usePreferences();
  const scope = use(ShortcutScope);
  const run = useEffectEvent(action);
  const active = enabled && key !== undefined && (shortcuts === "on" || key === "Escape");
  useEffect(() => {
    if (!active) return;
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== key || !isShortcutPress(event, scope)) return;
      event.preventDefault();
      if (!event.repeat || repeats) run();
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [key, active, scope, repeats]);
}

const InSelectionBar = createContext(false);
const bars = { shown: 0, listeners: new Set<() => void>() };

function countBar(step: number) {
  bars.shown += step;
  bars.listeners.forEach((notify) => notify());
}

function watchBars(listener: () => void) {
  bars.listeners.add(listener);
  return () => void bars.listeners.delete(listener);
}

/** While this is shown, only the buttons in it have keys, so that a key cannot act on more than is selected. */
export function SelectionKeys({ children }: { children: ReactNode }) {
  useEffect(() => {
    countBar(1);
    return () => countBar(-1);
  }, []);
  return <InSelectionBar value>{children}</InSelectionBar>;
}

export function useButtonHasKey() {
  const isSelecting = useSyncExternalStore(
    watchBars,
    () => bars.shown > 0,
    () => false,
  );
  const [isInBar, dialog] = [use(InSelectionBar), use(ShortcutScope)];
  return !isSelecting || isInBar || dialog !== undefined;
}

export function Kbd({ children }: { children: ReactNode }) {
  return (
    <kbd className="inline-flex h-4.5 min-w-4.5 items-center justify-center rounded border border-current/25 px-1 font-sans text-[11px] font-medium">
      {children}
    </kbd>
  );
}
