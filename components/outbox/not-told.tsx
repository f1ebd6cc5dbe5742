"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api } from "@/components/api/client";
import { ExportLink } from "@/components/exports/export-link";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { Missed } from "./types";

const SHOWN = 20;

function Why({ missed: { cause, nextTryAt } }: { missed: Missed }) {
  return (
    <>
      {cause ?? "No notification came, so Quittance is making up for it."}
      {cause && nextTryAt && (
        <>
          {" "}
          The next try is <Time value={nextTryAt} />.
        </>
      )}
    </>
  );
}

/** On an endpoint's page: the payments of which its handler does not know. */
export function PaymentsNotTold({ endpointId }: { endpointId: string }) {
  const page = useQuery(api.endpoints.missed.queryOptions({ input: { endpoint: endpointId, limit: SHOWN } })).data;
  if (!page?.data.length) return null;
  return (
    <Section
      title="Not told"
      description={`Payments that were booked from an official record${page.nextCursor ? `: the newest ${SHOWN}` : ""}.`}
      actions={<ExportLink of={api.endpoints.missed} input={{ endpoint: endpointId }} />}
      card
    >
      <ul className="flex flex-col gap-2.5">
        {page.data.map((missed) => (
          <li key={missed.payment.id} className="wrap-anywhere">
            <Link className="link" href={`/payments/${missed.payment.id}`}>
              {missed.payment.reference ?? missed.payment.externalId}
            </Link>
            <p className="text-xs text-muted">
              <Why missed={missed} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
