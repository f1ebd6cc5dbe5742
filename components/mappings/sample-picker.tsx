"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Inputs } from "@/components/api/client";
import { SelectField, TextArea } from "@/components/ui/form/fields";
import { parseHeaderLines } from "./draft";

export type Sample = Inputs["mappings"]["preview"]["sample"];

const PASTED = "pasted";
const LISTED = 15;

function useStoredSamples(source: string) {
  const input = { source, limit: LISTED };
  const failed = useQuery(api.notifications.list.queryOptions({ input: { ...input, state: "exception" } }));
  const latest = useQuery(api.notifications.list.queryOptions({ input }));
  const rejected = useQuery(api.rejections.list.queryOptions({ input }));
  const stored = new Map([...(failed.data?.data ?? []), ...(latest.data?.data ?? [])].map((row) => [row.id, row]));
  return [
    ...(rejected.data?.data ?? []).map(({ id, cause }) => ({ value: `rejection ${id}`, label: `rejected · ${cause}` })),
    ...[...stored.values()].map(({ id, state, type, externalId }) => ({
      value: `notification ${id}`,
      label: `${state} · ${type} · ${externalId}`,
    })),
  ];
}

interface SamplePickerProps {
  slug: string;
  /** The mapping fetches a record, which a pasted sample must bring along. */
  fetches: boolean;
  onChange: (sample: Sample | undefined) => void;
}

export function SamplePicker({ slug, fetches, onChange }: SamplePickerProps) {
  const stored = useStoredSamples(slug);
  const [chosen, setChosen] = useState({ value: PASTED, label: "One that I paste" });
  const [pasted, setPasted] = useState({ headers: "", body: "", answer: "" });
  // What is chosen stays on offer when newer notifications push it off the list.
  const options = [
    ...new Map(
      [{ value: PASTED, label: "One that I paste" }, ...stored, chosen].map((one) => [one.value, one]),
    ).values(),
  ];

  function change(next: typeof chosen, { headers, body, answer }: typeof pasted) {
    setChosen(next);
    setPasted({ headers, body, answer });
    const [kind, id = ""] = next.value.split(" ");
    if (kind === PASTED) onChange(body ? { body, headers: parseHeaderLines(headers), answer } : undefined);
    else onChange(kind === "rejection" ? { rejectionId: id } : { notificationId: id });
  }

  return (
    <>
      <SelectField
        label="Sample"
        options={options}
        value={chosen.value}
        onChange={(event) => change(options.find(({ value }) => value === event.target.value) ?? chosen, pasted)}
      />
      {chosen.value === PASTED && (
        <>
          <TextArea
            label="Sample headers"
            mono
            rows={2}
            spellCheck={false}
            placeholder="X-Signature: 5f2b…"
            value={pasted.headers}
            onChange={(event) => change(chosen, { ...pasted, headers: event.target.value })}
          />
          <TextArea
            label="Sample body"
            mono
            rows={5}
            spellCheck={false}
            placeholder="The JSON, exactly as it was sent"
            value={pasted.body}
            onChange={(event) => change(chosen, { ...pasted, body: event.target.value })}
          />
          {fetches && (
            <TextArea
              label="Sample record"
              mono
              rows={4}
              spellCheck={false}
              placeholder="The JSON that the provider answers. Nothing is fetched here."
              value={pasted.answer}
              onChange={(event) => change(chosen, { ...pasted, answer: event.target.value })}
            />
          )}
        </>
      )}
    </>
  );
}
