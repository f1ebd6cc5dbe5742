"use client";

import { parseAsArrayOf, parseAsInteger, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { Outputs } from "@/components/api/client";
import { Checkbox, FieldRow, SelectField } from "@/components/ui/form/fields";
import { humanize } from "@/components/ui/format";
import { GROUPINGS, JOURNAL_FORMATS, PLAIN_COLUMNS, USUAL_COLUMNS } from "@/db/formats/journal-words";

export type Preview = Outputs["journals"]["get"];
export type Download = Outputs["journals"]["downloads"]["data"][number];

export const FORMAT_TITLES = { xero: "Xero", quickbooks: "QuickBooks Online", datev: "DATEV", plain: "Plain table" };

const PARSERS = {
  format: parseAsStringLiteral(JOURNAL_FORMATS),
  by: parseAsStringLiteral(GROUPINGS),
  edition: parseAsInteger,
  corrects: parseAsInteger,
  columns: parseAsArrayOf(parseAsStringLiteral(PLAIN_COLUMNS)),
  separator: parseAsStringLiteral(["comma", "semicolon"] as const),
};

/** Held in the URL. The format and the summing start as those of the last download. */
export function useChoices(last: Download | undefined) {
  const [chosen, choose] = useQueryStates(PARSERS);
  const format = chosen.format ?? last?.format ?? "xero";
  const columns = chosen.columns?.length ? chosen.columns : USUAL_COLUMNS;
  const isPlain = format === "plain";
  const request = {
    format,
    by: chosen.corrects ? "month" : (chosen.by ?? last?.summedBy ?? "month"),
    edition: chosen.edition ?? undefined,
    corrects: chosen.corrects ?? undefined,
    columns: isPlain ? columns.join() : undefined,
    separator: isPlain ? (chosen.separator ?? "comma") : undefined,
  };
  return { request, columns, choose: (change: Partial<typeof chosen>) => void choose(change) };
}

function editionOptions(editions: Preview["editions"]) {
  const latest = editions.length;
  const earlier = editions.slice(1).map(({ number }) => number);
  return [
    { value: "", label: `Edition ${latest}, the latest` },
    ...earlier.map((number) => ({ value: `corrects ${number}`, label: `What differs from edition ${number}` })),
    ...earlier.map((number) => ({ value: `edition ${number}`, label: `Edition ${number}` })),
  ];
}

export function FileChoices({
  request,
  columns,
  choose,
  editions,
}: ReturnType<typeof useChoices> & Pick<Preview, "editions">) {
  const { format, by, edition, corrects, separator } = request;
  function chooseEdition(value: string) {
    const [kind, number] = value.split(" ");
    choose({
      edition: kind === "edition" ? Number(number) : null,
      corrects: kind === "corrects" ? Number(number) : null,
    });
  }
  return (
    <div className="card flex flex-col gap-4 p-4">
      <FieldRow>
        <SelectField
          label="Format"
          options={JOURNAL_FORMATS.map((value) => ({ value, label: FORMAT_TITLES[value] }))}
          value={format}
          onChange={({ target }) => choose({ format: PARSERS.format.parse(target.value) })}
        />
        <SelectField
          label="A journal for each"
          options={GROUPINGS}
          value={by}
          disabled={corrects !== undefined}
          onChange={({ target }) => choose({ by: PARSERS.by.parse(target.value) })}
        />
        {editions.length > 1 && (
          <SelectField
            label="Edition"
            options={editionOptions(editions)}
            value={corrects ? `corrects ${corrects}` : edition ? `edition ${edition}` : ""}
            onChange={({ target }) => chooseEdition(target.value)}
          />
        )}
        {separator && (
          <SelectField
            label="Separator"
            options={["comma", { value: "semicolon", label: "Semicolon, with decimal commas" }]}
            value={separator}
            onChange={({ target }) => choose({ separator: PARSERS.separator.parse(target.value) })}
          />
        )}
      </FieldRow>
      {format === "plain" && (
        <fieldset>
          <legend className="mb-2 font-medium">Columns, in the order in which you tick them</legend>
          <div className="flex flex-wrap gap-x-5 gap-y-2">
            {PLAIN_COLUMNS.map((column) => (
              <Checkbox
                key={column}
                label={humanize(column.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`))}
                hint={columns.includes(column) ? `Column ${columns.indexOf(column) + 1}` : undefined}
                checked={columns.includes(column)}
                onChange={({ target }) =>
                  choose({ columns: target.checked ? [...columns, column] : columns.filter((each) => each !== column) })
                }
              />
            ))}
          </div>
        </fieldset>
      )}
    </div>
  );
}
