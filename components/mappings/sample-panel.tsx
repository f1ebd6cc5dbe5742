"use client";

import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Section } from "@/components/ui/page";
import type { Mapping } from "@/db/formats/mapping/schema";
import { SAMPLE_PATHS } from "./draft-fields";
import { SamplePicker, type Sample } from "./sample-picker";
import { SampleResult } from "./sample-result";

const TYPING_PAUSE_MS = 250;

function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

interface SamplePanelProps {
  slug: string;
  /** Absent while the draft cannot be tried. */
  mapping: Mapping | undefined;
  /** True if unfinished rules were left out of the mapping that is tried. */
  partial: boolean;
  fetches: boolean;
}

export function SamplePanel({ slug, partial, fetches, ...given }: SamplePanelProps) {
  const [picked, setPicked] = useState<Sample>();
  const mapping = useSettled(given.mapping);
  const sample = useSettled(picked);
  const { data, error } = useQuery(
    api.mappings.preview.queryOptions({
      input: mapping && sample ? { slug, mapping, sample } : skipToken,
      placeholderData: keepPreviousData,
      gcTime: 0,
    }),
  );

  function result() {
    if (!sample)
      return (
        <p className="text-muted">
          Paste or choose a sample. Its fields are then offered as you type, and you see here what it would book.
        </p>
      );
    if (!mapping) return <Banner tone="warning">Correct the marked fields to try the sample.</Banner>;
    if (error) return <Banner tone="danger">{error.message}</Banner>;
    return (
      <>
        {partial && <Banner tone="warning">Unfinished rules are left out.</Banner>}
        {data && <SampleResult preview={data} />}
      </>
    );
  }

  return (
    <Section title="Try it" card>
      <SamplePicker slug={slug} fetches={fetches} onChange={setPicked} />
      <div aria-live="polite" className="flex min-w-0 flex-col gap-3">
        {result()}
      </div>
      <datalist id={SAMPLE_PATHS}>
        {data?.paths.map(({ path, value }) => (
          <option key={path} value={path} label={value} />
        ))}
      </datalist>
    </Section>
  );
}
