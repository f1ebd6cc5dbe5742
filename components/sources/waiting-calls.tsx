"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import type { Source } from "@/components/lookups/use-providers";
import { Button } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

const SHOWN = 10;

/** Shown only while something waits for a call to the provider. */
export function WaitingCalls({ source: { slug, providerTitle } }: { source: Source }) {
  const { data } = useQuery(api.calls.list.queryOptions({ input: { slug, limit: SHOWN } }));
  const hurry = useAction(() => client.calls.hurry({ slug }), {
    success: ({ changed }) => `${plural(changed, "call")} will be made now`,
  });
  const mayHurry = useMe().can("triage");
  if (!data?.data.length) return null;
  return (
    <Section
      title={`Waiting for ${providerTitle}`}
      description={`Their money is not booked until ${providerTitle} has answered. Nothing vouches for a held request before that.${data.nextCursor ? ` These are the latest ${SHOWN}.` : ""}`}
      actions={
        mayHurry && (
          <Button pending={hurry.isPending} onClick={() => hurry.mutate()}>
            Call now
          </Button>
        )
      }
    >
      <Table
        label="Waiting calls"
        rows={data.data}
        columns={[
          {
            header: "About",
            cell: ({ notificationId, subject }) =>
              notificationId ? (
                <Link className="link whitespace-nowrap" href={`/inbox/${notificationId}`}>
                  A notification
                </Link>
              ) : (
                <Id value={subject ?? ""} />
              ),
          },
          {
            header: "Last try",
            cell: ({ lastSetback }) => (
              <span className="whitespace-normal wrap-anywhere">{lastSetback ?? "None has ended yet"}</span>
            ),
          },
          { header: "Since", hideBelow: "sm", cell: ({ askedAt }) => <Time value={askedAt} /> },
          {
            header: "Next",
            hideBelow: "sm",
            cell: ({ nextAttemptAt }) => nextAttemptAt && <Time value={nextAttemptAt} />,
          },
        ]}
      />
    </Section>
  );
}
