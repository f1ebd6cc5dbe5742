"use client";

import type { ReactNode } from "react";
import { Banner } from "./banner";
import { Button } from "./button";
import { Failed } from "./empty";
import { Time } from "./time";

export interface QueryState<Data> {
  data: Data | undefined;
  error: Error | null;
  dataUpdatedAt: number;
  refetch: () => unknown;
}

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div role="status" aria-label="Loading" className="flex animate-pulse flex-col gap-2">
      {Array.from({ length: rows }, (_, index) => (
        <div key={index} className="h-8 rounded-md bg-subtle" />
      ))}
    </div>
  );
}

/** Shows loading and failure. When a refresh fails, the earlier data stays, marked as stale. */
export function QueryBoundary<Data>({
  query,
  rows,
  children,
}: {
  query: QueryState<Data>;
  /** How many rows stand in for the content while it loads. */
  rows?: number;
  children: (data: Data) => ReactNode;
}) {
  const { data, error } = query;
  const retry = () => void query.refetch();
  if (data === undefined) return error ? <Failed error={error} onRetry={retry} /> : <Loading rows={rows} />;
  return (
    <>
      {error && (
        <Banner
          tone="warning"
          role="status"
          action={
            <Button size="sm" onClick={retry}>
              Try again
            </Button>
          }
        >
          Could not refresh: {error.message} This was loaded <Time value={query.dataUpdatedAt} />.
        </Banner>
      )}
      {children(data)}
    </>
  );
}
