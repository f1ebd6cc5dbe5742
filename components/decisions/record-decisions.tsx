"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { api, type Inputs } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { DecisionCard } from "./decision-card";

const SHOWN_AT_FIRST = 10;

type About = Pick<Inputs["decisions"]["list"], "payment" | "invoice" | "wallet" | "exception">;

/** What people decided about a record. With no decision it shows only `empty`. */
export function RecordDecisions({ empty, ...about }: About & { empty?: string }) {
  const query = useInfiniteQuery(
    api.decisions.list.infiniteOptions({
      input: (cursor: string | undefined) => ({ ...about, cursor, limit: SHOWN_AT_FIRST }),
      initialPageParam: undefined,
      getNextPageParam: ({ nextCursor }) => nextCursor ?? undefined,
    }),
  );
  const decisions = query.data?.pages.flatMap(({ data }) => data) ?? [];
  if (decisions.length === 0) return query.isSuccess && empty && <p className="card px-4 py-3 text-muted">{empty}</p>;
  return (
    <Section title="Decisions">
      {decisions.map((decision) => (
        <DecisionCard key={decision.id} decision={decision} />
      ))}
      {query.hasNextPage && (
        <Button className="self-start" pending={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
          Show older ones
        </Button>
      )}
    </Section>
  );
}
