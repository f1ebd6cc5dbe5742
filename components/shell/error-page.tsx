"use client";

import { Failed } from "@/components/ui/empty";
import { PageHeader } from "@/components/ui/page";

export function ErrorPage({ error, reset }: { error: Error; reset: () => void }) {
  return (
    <>
      <PageHeader title="This page broke" />
      <Failed error={error} onRetry={reset} />
    </>
  );
}
