"use client";

import { useRouter } from "next/navigation";
import { OutcomeHistogram } from "@/components/inbox/outcome-histogram";
import { Section } from "@/components/ui/page";
import { useNow } from "@/components/ui/time";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";

export function Notifications() {
  const router = useRouter();
  // By the hour, so that the query stays the same one between ticks.
  const from = new Date(Math.floor(useNow() / HOUR_MS) * HOUR_MS - DAY_MS);
  return (
    <Section title="Notifications in the last 24 hours">
      <OutcomeHistogram
        filter={{ from }}
        onRange={({ from, to }) => router.push(`/inbox?from=${from.toISOString()}&to=${to.toISOString()}`)}
      />
    </Section>
  );
}
