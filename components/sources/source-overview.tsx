"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { NOTIFICATION_COLUMNS, notificationHref, type NotificationRow } from "@/components/inbox/columns";
import { OutcomeHistogram } from "@/components/inbox/outcome-histogram";
import type { Provider, Source } from "@/components/lookups/use-providers";
import { usePersonName } from "@/components/lookups/user-picker";
import { IntakeHealth } from "@/components/rejections/intake-health";
import { Amount } from "@/components/ui/amount";
import { ButtonLink } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { humanize } from "@/components/ui/format";
import { ListTable } from "@/components/ui/list/list-table";
import { DetailLayout, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { CredentialsTest } from "./credentials-test";
import { FirstNotification } from "./first-notification";
import { ReferenceKeys } from "./reference-keys";
import { WaitingCalls } from "./waiting-calls";

const LATEST_SHOWN = 8;

const BALANCE_COLUMNS = (["received", "refunded", "disputed", "fees"] as const).map(
  (figure): Column<Outputs["sources"]["balances"]["data"][number]> => ({
    header: humanize(figure),
    align: "right",
    cell: (row) => <Amount value={row[figure]} currency={row.currency} />,
  }),
);

export function SourceOverview({ source, provider }: { source: Source; provider: Provider }) {
  const latest = useQuery(
    api.notifications.list.queryOptions({
      input: { source: source.slug, limit: LATEST_SHOWN },
    }),
  );
  const isAdmin = useMe().can("admin");
  const isJustAdded = useSearchParams().has("test") && isAdmin;
  const ids = latest.data?.data.map(({ id }) => id) ?? [];
  const asksReference = isAdmin && "referenceKey" in source.settings && ids.length < LATEST_SHOWN;
  return (
    <>
      {asksReference && <ReferenceKeys source={source} ids={ids} />}
      {Boolean(latest.data?.data.length) && <IntakeHealth source={source.slug} />}
      <DetailLayout aside={<Details source={source} provider={provider} />}>
        {isJustAdded && source.api && <CredentialsTest source={source} atOnce />}
        <WaitingCalls source={source} />
        <QueryBoundary query={latest}>
          {({ data }) =>
            data.length === 0 ? (
              <FirstNotification source={source} provider={provider} />
            ) : (
              <Activity slug={source.slug} latest={data} />
            )
          }
        </QueryBoundary>
      </DetailLayout>
    </>
  );
}

function Activity({ slug, latest }: { slug: string; latest: NotificationRow[] }) {
  const router = useRouter();
  const balances = useQuery(api.sources.balances.queryOptions({ input: { slug } }));
  const { type, state, received } = NOTIFICATION_COLUMNS;
  const inbox = `/inbox?source=${slug}`;
  return (
    <>
      <Section title="Balances" description="Summed from the ledger, each net of its reversals.">
        <QueryBoundary query={balances} rows={2}>
          {({ data }) => (
            <Table
              label="Balances"
              rows={data}
              columns={[{ header: "Currency", hideBelow: "sm", cell: (row) => row.currency }, ...BALANCE_COLUMNS]}
              empty="Nothing is booked yet."
            />
          )}
        </QueryBoundary>
      </Section>
      <Section title="Latest notifications" actions={<ButtonLink href={inbox}>Open in the inbox</ButtonLink>}>
        <OutcomeHistogram
          filter={{ source: slug }}
          onRange={({ from, to }) => router.push(`${inbox}&from=${from.toISOString()}&to=${to.toISOString()}`)}
        />
        <ListTable
          embedded
          label="Latest notifications"
          rows={latest}
          columns={[type, state, received]}
          href={notificationHref}
        />
      </Section>
    </>
  );
}

function Details({ source, provider }: { source: Source; provider: Provider }) {
  const nameOf = usePersonName();
  const { limits = [] } = provider.guide;
  return (
    <>
      <Section title="Details" card>
        <Facts
          facts={{
            Provider: source.providerTitle,
            URL: <Id value={source.url} />,
            "Owner in support": nameOf(source.supportOwnerId),
            "Owner in finance": nameOf(source.financeOwnerId),
            "API key": provider.api ? (source.api ? "Stored" : "None") : undefined,
            Added: <Time value={source.createdAt} format="day" />,
          }}
        />
      </Section>
      {limits.length > 0 && (
        <Section title="What is not checked" card>
          <ul className="flex list-disc flex-col gap-1 pl-5 text-muted">
            {limits.map((limit) => (
              <li key={limit}>{limit}</li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
