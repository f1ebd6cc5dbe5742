"use client";

import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import Link from "next/link";
import { useRouter, useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { AskDialog } from "@/components/payments/ask-provider";
import { ButtonLink } from "@/components/ui/button";
import { NothingYet } from "@/components/ui/empty";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { HitSummary, keyOf, SEARCH_HINT, type Hit } from "./hit-summary";

const PAGE_HITS = 50;

export function SearchPage() {
  const router = useRouter();
  const q = useSearchParams().get("q")?.trim() ?? "";
  const found = useQuery(api.search.find.queryOptions({ input: { q, limit: PAGE_HITS }, enabled: q !== "" }));
  const landing = found.data?.landing;
  useEffect(() => {
    if (landing) router.replace(landing);
  }, [landing, router]);
  return (
    <>
      <PageHeader title="Search" />
      <form action="/search" role="search" className="max-w-xl">
        <input
          key={q}
          name="q"
          type="search"
          className="control"
          aria-label={SEARCH_HINT}
          placeholder={SEARCH_HINT}
          defaultValue={q}
        />
      </form>
      {q && <QueryBoundary query={found}>{({ data, more }) => <Hits q={q} hits={data} more={more} />}</QueryBoundary>}
    </>
  );
}

function Hits({ q, hits, more }: { q: string; hits: Hit[]; more: boolean }) {
  const canAsk = useMe().can("triage");
  if (hits.length === 0) {
    return (
      <NothingYet
        icon={SearchX}
        title="No record matches"
        action={
          <>
            {canAsk && <AskDialog externalId={q} />}
            <ButtonLink href="/rejections">Look at rejections</ButtonLink>
            <ButtonLink href="/reconciliations">Reconcile with the provider</ButtonLink>
          </>
        }
      >
        If the provider says that “{q}” was paid, its notification may have been rejected or may never have come.
      </NothingYet>
    );
  }
  return (
    <>
      <ul aria-label="Results" className="card max-w-4xl divide-y overflow-hidden">
        {hits.map((hit) => (
          <li key={keyOf(hit)}>
            <Link href={hit.page} prefetch={false} className="flex px-4 py-2.5 -outline-offset-2 hover:bg-canvas">
              <HitSummary hit={hit} />
            </Link>
          </li>
        ))}
      </ul>
      {more && (
        <p className="text-muted">
          More records match. Give more of the text, or{" "}
          <Link href={`/payments?q=${encodeURIComponent(q)}`} className="link">
            list every payment that does
          </Link>
          .
        </p>
      )}
    </>
  );
}
