"use client";

import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, client } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form/form";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { ColumnFields, EncodingField, FormatFields, WordFields, type Draft } from "./mapping-fields";
import type { FilePreview, Mapping, Run } from "./types";

const OTHER_ROWS: Record<string, { label: string; tone?: "warning" }> = {
  aside: { label: "Set aside" },
  unknown: { label: "Not placed", tone: "warning" },
};

const READ_COLUMNS: Column<FilePreview["read"][number]>[] = [
  { header: "Line", hideBelow: "sm", cell: (row) => row.line },
  { header: "Read as", cell: (row) => <StatusBadge status={row.status} {...OTHER_ROWS[row.status]} /> },
  { header: "Payment", cell: (row) => row.note ?? <span className="font-mono">{row.externalId}</span> },
  { header: "Time", hideBelow: "sm", cell: (row) => row.at && <Time value={row.at} format="exact" /> },
  { header: "Amount", align: "right", cell: (row) => <Amount value={row.amount} currency={row.currency} /> },
];

function toMapping({ columns, ...rest }: Draft): Mapping {
  const { id, date, amount, credit, debit } = columns ?? {};
  return { ...rest, ...(id && date && (amount ?? (credit && debit)) && { columns: { ...columns, id, date } }) };
}

/** The same columns, under the names that they have in another encoding. */
function renamed(columns: Draft["columns"], before: string[], after: string[]): Draft["columns"] {
  const pairs = Object.entries(columns ?? {}).map(([field, header]) => [field, after[before.indexOf(header)]] as const);
  return Object.fromEntries(pairs.filter(([, header]) => header));
}

const previewOptions = (id: string, mapping: Mapping) =>
  api.reconciliations.previewFile.queryOptions({
    input: { id, mapping },
    placeholderData: keepPreviousData,
    staleTime: "static",
  });

function FileRows({ headers, rows }: FilePreview) {
  const columns = headers.map((header, index): Column<FilePreview["rows"][number]> => ({
    header: header || "(no name)",
    cell: ({ cells }) => <span className="whitespace-nowrap">{cells[index]}</span>,
  }));
  return <Table label="The top of the file" rows={rows} columns={columns} empty="No rows could be shown." />;
}

function MappingForm({ run, first }: { run: Run; first: FilePreview }) {
  const [draft, setDraft] = useState<Draft>(
    first.layout ? first.mapping : { columns: first.suggested, ...first.mapping },
  );
  const mapping = toMapping(draft);
  const query = useQuery(previewOptions(run.id, mapping));
  const preview = query.data ?? first;
  const problem = query.error?.message ?? preview.error;
  const fields = { draft, preview, onChange: (change: Draft) => setDraft({ ...draft, ...change }) };
  // A preview reads only the top of a long file, and the reconciliation has read all of it.
  const foundLater = draft.columns?.type === first.mapping.columns?.type ? (run.summary?.unknownTypes ?? []) : [];
  const typeWords = [...new Set([...preview.typeWords, ...foundLater])];
  const queries = useQueryClient();
  const asksEncoding = preview.question === "encoding";
  async function changeEncoding(encoding: Mapping["encoding"]) {
    // If this fails, so does the preview that follows, and says why.
    const top = await queries.fetchQuery(previewOptions(run.id, { encoding })).catch(() => preview);
    const columns =
      draft.columns &&
      (draft.columns === first.suggested ? top.suggested : renamed(draft.columns, preview.headers, top.headers));
    setDraft({ ...draft, encoding, columns });
  }
  return (
    <Form
      className="gap-6"
      submitLabel="Reconcile"
      onSubmit={() => client.reconciliations.retry({ id: run.id, mapping })}
    >
      <Section title="The top of the file">
        <div className="flex flex-col gap-3">
          {preview.sheets.length === 0 && (
            <EncodingField value={draft.encoding} onChange={(encoding) => void changeEncoding(encoding)} />
          )}
          <FileRows {...preview} />
        </div>
      </Section>
      <Section
        title="How to read it"
        description="Columns, words and the encoding are remembered for this source's next file with the same headers."
        card
      >
        <div className="flex flex-col gap-4">
          {draft.columns ? (
            <ColumnFields {...fields} />
          ) : (
            <p className="flex flex-wrap items-center gap-3">
              Recognised as: {preview.layout}.
              <Button size="sm" onClick={() => fields.onChange({ columns: preview.suggested })}>
                Choose the columns yourself
              </Button>
            </p>
          )}
          {!asksEncoding && <WordFields {...fields} preview={{ ...preview, typeWords }} />}
          <FormatFields {...fields} />
        </div>
      </Section>
      <Section title="As it will be read">
        {problem ? (
          <Banner tone="warning" role="status">
            {problem}
          </Banner>
        ) : (
          <Table label="As it will be read" rows={preview.read} columns={READ_COLUMNS} />
        )}
      </Section>
    </Form>
  );
}

export function MappingStep({ run }: { run: Run }) {
  const query = useQuery(previewOptions(run.id, run.mapping ?? {}));
  return <QueryBoundary query={query}>{(first) => <MappingForm run={run} first={first} />}</QueryBoundary>;
}
