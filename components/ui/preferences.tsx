"use client";

import { createContext, use, useEffect, useMemo, useState, type ReactNode } from "react";
import { useBrowserFact } from "@/components/serving/served";
import { knownZone, readPreferences, writePreferences, type Preferences } from "./preference-cookie";

const PreferencesContext = createContext<Preferences & { update: (change: Partial<Preferences>) => void }>({
  ...readPreferences(),
  update: () => {},
});

let zoneHere: string | undefined;
const readZoneHere = () => (zoneHere ??= knownZone(Intl.DateTimeFormat().resolvedOptions().timeZone));

export function PreferencesProvider({ initial, children }: { initial: Preferences; children: ReactNode }) {
  const [preferences, setPreferences] = useState(initial);
  const localZone = useBrowserFact(readZoneHere, initial.localZone);
  useEffect(() => {
    if (localZone !== initial.localZone) writePreferences({ ...initial, localZone });
  }, [initial, localZone]);
  const value = useMemo(
    () => ({
      ...preferences,
      localZone,
      update(change: Partial<Preferences>) {
        const next = { ...preferences, localZone, ...change };
        writePreferences(next);
        document.documentElement.setAttribute("data-theme", next.theme);
        setPreferences(next);
      },
    }),
    [preferences, localZone],
  );
  return <PreferencesContext value={value}>{children}</PreferencesContext>;
}

export function usePreferences() {
  return use(PreferencesContext);
}
