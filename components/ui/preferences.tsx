"use client";

import { createContext, use, useMemo, useState, type ReactNode } from "react";
import { readPreferences, writePreferences, type Preferences } from "./preference-cookie";

const PreferencesContext = createContext<Preferences & { update: (change: Partial<Preferences>) => void }>({
  ...readPreferences(),
  update: () => {},
});

export function PreferencesProvider({ initial, children }: { initial: Preferences; children: ReactNode }) {
  const [preferences, setPreferences] = useState(initial);
  const value = useMemo(
    () => ({
      ...preferences,
      update(change: Partial<Preferences>) {
        const next = { ...preferences, ...change };
        writePreferences(next);
        document.documentElement.setAttribute("data-theme", next.theme);
        setPreferences(next);
      },
    }),
    [preferences],
  );
  return <PreferencesContext value={value}>{children}</PreferencesContext>;
}

export function usePreferences() {
  return use(PreferencesContext);
}
