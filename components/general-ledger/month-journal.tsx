"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, restUrl } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { DownloadLink } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { formatCount, formatDay, plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { Mode } from "@/db/columns";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import { FileChoices, useChoices, type Download, type Preview } from "./choices";
import { JournalStanding, ReissueDialog } from "./standing";

type Line = Preview["lines"][number];

const linesColumns = (currency: string | null): Column<Line>[] => [
  {
    header: "Account",
    cell: ({ account, code, name }) => (
      <span className="wrap-anywhere">
        {code && <span className="mr-2 font-mono text-xs">{code}</span>}
        {name ?? <span className="text-muted">{ledgerLabel(account)}</span>}
      </span>
    ),
  },
  {
    header: "Description",
    hideBelow: "sm",
    cell: ({ description }) => <span className="text-muted">{description}</span>,
  },
  { header: "Debit", align: "right", cell: ({ debit }) => debit && <Amount value={debit} currency={currency} /> },
  { header: "Credit", align: "right", cell: ({ credit }) => credit && <Amount value={credit} currency={currency} /> },
];

function Lines({
  preview: { lines, lineCount, journals, files, currency, remainders, notices },
}: {
  preview: Preview;
}) {
  const firstLines = lines.filter(({ journal }, index) => journal !== lines[index - 1]?.journal);
  const carried = remainders.map(({ account, remainder }) => `${ledgerLabel(account)} ${remainder}`);
  return (
    <>
      <p className="text-muted">
        {plural(journals, "journal")} in {currency}, with {plural(lineCount, "line")}
        {files > 1 && `, in a zip of ${files} files`}
        {lines.length < lineCount && `. The first ${formatCount(lines.length)} are shown`}. {notices.join(" ")}
      </p>
      {firstLines.map(({ journal, title, day }) => (
        <div key={journal} className="flex flex-col gap-1.5">
          <h3 className="font-medium wrap-anywhere">
            {title} <span className="font-normal text-muted">{`· ${formatDay(day)} · ${journal}`}</span>
          </h3>
          <Table
            label={journal}
            rows={lines.filter((line) => line.journal === journal)}
            columns={linesColumns(currency)}
          />
        </div>
      ))}
      {carried.length > 0 && (
        <p className="text-muted">Fractions of a cent carried into the next month: {carried.join(", ")}.</p>
      )}
    </>
  );
}

const DOWNLOAD_COLUMNS: Column<Download>[] = [
  { header: "File", cell: ({ name }) => <span className="wrap-anywhere">{name}</span> },
  { header: "By", cell: ({ by }) => by.name || by.email },
  { header: "When", cell: ({ at }) => <Time value={at} /> },
  { header: "SHA-256", hideBelow: "md", cell: ({ sha256 }) => <Id value={sha256} /> },
];

const EDITION_COLUMNS: Column<Preview["editions"][number]>[] = [
  { header: "Edition", width: 80, cell: ({ number }) => number },
  { header: "Why", cell: ({ reason }) => <span className="wrap-anywhere">{reason}</span> },
  { header: "By", hideBelow: "sm", cell: ({ fixedBy }) => fixedBy.name || fixedBy.email },
  { header: "When", cell: ({ fixedAt }) => <Time value={fixedAt} /> },
];

function isReady({ obstacle, faults, gaps, state }: Preview, isFinance: boolean): boolean {
  if (obstacle || faults.length > 0) return false;
  return state === "draft" || (gaps.length === 0 && (state === "fixed" || isFinance));
}

function JournalOfMonth({ month, last }: { month: string; last: Download | undefined }) {
  const isFinance = useMe().can("finance");
  const choices = useChoices(last);
  const { edition, corrects, ...words } = choices.request;
  const query = useQuery(
    api.journals.get.queryOptions({ input: { month, ...choices.request }, placeholderData: keepPreviousData }),
  );
  const downloads = useQuery(api.journals.downloads.queryOptions({ input: { month } })).data?.data ?? [];
  const earlier = downloads.find(({ edition }) => edition !== null);
  const href = restUrl(`/months/${month}/journal-file`, {
    ...words,
    edition: edition?.toString(),
    corrects: corrects?.toString(),
  });
  return (
    <QueryBoundary query={query}>
      {(preview) => (
        <>
          <Section
            title="General ledger"
            description="The month's live money in your home currency, to import as it is."
            actions={
              <>
                {isFinance && preview.state === "fixed" && (
                  <ReissueDialog month={month} latest={preview.editions.length} />
                )}
                {isReady(preview, isFinance) && !query.isPlaceholderData && (
                  <DownloadLink variant="primary" href={href}>
                    {preview.state === "draft" ? "Download the draft" : "Download the journal"}
                  </DownloadLink>
                )}
              </>
            }
          >
            <FileChoices {...choices} editions={preview.editions} />
            <JournalStanding preview={preview} format={words.format} />
            {earlier && (
              <Banner title="This month has been downloaded before">
                {earlier.by.name || earlier.by.email} took {earlier.name}, <Time value={earlier.at} />. Import a month
                only once.
              </Banner>
            )}
            {!preview.obstacle && <Lines preview={preview} />}
          </Section>
          {preview.editions.length > 0 && (
            <Section title="Editions">
              <Table label="Editions" rows={preview.editions} columns={EDITION_COLUMNS} />
            </Section>
          )}
          <Section title="Downloads">
            <Table label="Downloads" rows={downloads} columns={DOWNLOAD_COLUMNS} />
          </Section>
        </>
      )}
    </QueryBoundary>
  );
}

export function MonthJournal({ month: { month }, mode }: { month: { month: string }; mode: Mode }) {
  const latest = useQuery(api.journals.downloads.queryOptions({ input: { limit: 1 } }));
  if (mode === "test") return <Banner>Test money never goes to the general ledger.</Banner>;
  return <QueryBoundary query={latest}>{({ data }) => <JournalOfMonth month={month} last={data[0]} />}</QueryBoundary>;
}
