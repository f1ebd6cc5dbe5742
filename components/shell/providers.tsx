"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { useEffect, useState, type CSSProperties, type ReactNode } from "react";
import { Toaster } from "sonner";
import { createQueryClient } from "@/components/api/query-client";
import { ignoreDoubleClicks } from "@/components/ui/double-click";
import type { Preferences } from "@/components/ui/preference-cookie";
import { PreferencesProvider } from "@/components/ui/preferences";
import { discardSilently, guardUnsaved } from "@/components/ui/unsaved";

const TOAST_COLOURS = {
  "--normal-bg": "var(--color-raised)",
  "--normal-text": "var(--color-ink)",
  "--normal-border": "var(--color-line-strong)",
  fontFamily: "inherit",
} as CSSProperties;

export function Providers({ preferences, children }: { preferences: Preferences; children: ReactNode }) {
  const [queryClient] = useState(() => createQueryClient(discardSilently));
  useEffect(() => guardUnsaved(), []);
  useEffect(() => ignoreDoubleClicks(), []);
  return (
    <QueryClientProvider client={queryClient}>
      <PreferencesProvider initial={preferences}>
        <NuqsAdapter>{children}</NuqsAdapter>
        <Toaster style={TOAST_COLOURS} />
      </PreferencesProvider>
    </QueryClientProvider>
  );
}
