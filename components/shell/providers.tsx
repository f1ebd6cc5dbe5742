"use client";

import { NuqsAdapter } from "nuqs/adapters/next/app";
import { useEffect, type CSSProperties, type ReactNode } from "react";
import { Toaster } from "sonner";
import { replayEarlyInput } from "@/components/serving/early-input";
import type { Visit } from "@/components/serving/visit";
import { ignoreDoubleClicks } from "@/components/ui/double-click";
import type { Preferences } from "@/components/ui/preference-cookie";
import { PreferencesProvider } from "@/components/ui/preferences";
import { guardUnsaved } from "@/components/ui/unsaved";
import { PageData } from "./page-data";

const TOAST_COLOURS = {
  "--normal-bg": "var(--color-raised)",
  "--normal-text": "var(--color-ink)",
  "--normal-border": "var(--color-line-strong)",
  fontFamily: "inherit",
} as CSSProperties;

interface ProvidersProps {
  visit: Visit;
  preferences: Preferences;
  children: ReactNode;
}

export function Providers({ visit, preferences, children }: ProvidersProps) {
  useEffect(() => guardUnsaved(), []);
  useEffect(() => ignoreDoubleClicks(), []);
  useEffect(() => void replayEarlyInput(), []);
  return (
    <PageData visit={visit}>
      <PreferencesProvider initial={preferences}>
        <NuqsAdapter>{children}</NuqsAdapter>
        <Toaster style={TOAST_COLOURS} />
      </PreferencesProvider>
    </PageData>
  );
}
