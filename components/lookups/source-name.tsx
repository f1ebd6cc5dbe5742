"use client";

import Link from "next/link";
import { ModeBadge } from "@/components/ui/badge";
import type { Column } from "@/components/ui/table";
import { useSources } from "./source-filter";

/** Gives a function from a source's slug to its name. Until the sources have loaded, the name is the slug. */
export function useSourceName() {
  const sources = useSources().data?.data;
  return (slug: string) => sources?.find((source) => source.slug === slug)?.name ?? slug;
}

function SourceName({ slug }: { slug: string }) {
  return useSourceName()(slug);
}

export function SourceLink({ slug }: { slug: string }) {
  return (
    <Link className="link" href={`/sources/${slug}`}>
      <SourceName slug={slug} />
    </Link>
  );
}

export const SOURCE_COLUMN: Column<{ source: string; mode: string }> = {
  header: "Source",
  width: 136,
  hideBelow: "lg",
  cell: ({ source, mode }) => (
    <>
      <ModeBadge mode={mode} /> <SourceName slug={source} />
    </>
  ),
};
