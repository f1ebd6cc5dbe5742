"use client";

import type { ProcedureUtils } from "@orpc/tanstack-query";
import {
  hashKey,
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  useQueryClient,
  type InfiniteData,
  type QueryKey,
} from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { ON_SERVER } from "@/components/serving/visit";
import type { Page } from "@/lib/kernel/api/paging";
import { exportUrl } from "./export-url";
import { countNewRows, rowsOf, withFreshRows } from "./fresh-rows";

const PAGE_ROWS = 50;
const LATER_PAGE_ROWS = 200;
/** Rows further down than this are read again only after an action. */
const FOLLOWED_ROWS = 1000;

type ListOperation<Input, Row, Failure> = Pick<
  ProcedureUtils<Record<never, never>, Input, Page<Row>, Failure>,
  "call"
> & {
  key: () => QueryKey;
};

export type List<Row extends { id: string }> = ReturnType<typeof useList<unknown, Row, Error>>;

/**
 * Pages through a list operation by its cursor. Rows that are shown change in place or leave, and new ones wait until
 * `showNew`, so that they push nothing from under the reader.
 */
export function useList<Input, Row extends { id: string }, Failure>(
  operation: ListOperation<Input, Row, Failure>,
  input: NoInfer<Input>,
) {
  const queryClient = useQueryClient();
  const queryKey = [...operation.key(), "pages", input];
  const read = (cursor: string | undefined, signal: AbortSignal, limit = cursor ? LATER_PAGE_ROWS : PAGE_ROWS) =>
    operation.call({ ...input, cursor, limit }, { signal });

  /** From the top to a little beyond what is shown. */
  async function readAgain(signal: AbortSignal): Promise<Page<Row>> {
    const shown = rowsOf(queryClient.getQueryData<InfiniteData<Page<Row>>>(queryKey)?.pages ?? []);
    const wanted = Math.min(shown.length + PAGE_ROWS, FOLLOWED_ROWS);
    const fresh: Page<Row> = { data: [], nextCursor: null };
    do {
      const page = await read(
        fresh.nextCursor ?? undefined,
        signal,
        Math.min(wanted - fresh.data.length, LATER_PAGE_ROWS),
      );
      fresh.data.push(...page.data);
      fresh.nextCursor = page.nextCursor;
    } while (fresh.nextCursor && fresh.data.length < wanted);
    return fresh;
  }

  const pages = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  const outdated = pages.isPlaceholderData;
  const head = useQuery({
    queryKey: [...queryKey, "head"],
    async queryFn({ signal }) {
      const fresh = await readAgain(signal);
      queryClient.setQueryData<InfiniteData<Page<Row>>>(
        queryKey,
        (shown) => shown && { ...shown, pages: withFreshRows(shown.pages, fresh) },
      );
      return fresh;
    },
    // A page that the server has just read has nothing to catch up on.
    enabled: !ON_SERVER && pages.data !== undefined && !outdated,
    gcTime: 0,
  });

  const fresh = outdated ? undefined : head.data;
  const rows = useMemo(() => rowsOf(pages.data?.pages ?? []), [pages.data]);
  const hasMore = pages.hasNextPage;
  const newCount = useMemo(() => (fresh ? countNewRows(rows, fresh, hasMore) : 0), [rows, fresh, hasMore]);
  const showNew = () => void (fresh && queryClient.setQueryData(queryKey, { pages: [fresh], pageParams: [undefined] }));
  // New rows show at once in an empty list, where they push nothing out of the reader's sight.
  useEffect(() => {
    if (rows.length === 0 && newCount > 0 && !head.isFetching) showNew();
  });

  return {
    data: pages.data && rows,
    error: pages.error ?? head.error,
    dataUpdatedAt: Math.max(pages.dataUpdatedAt, head.dataUpdatedAt),
    refetch: () => void queryClient.refetchQueries({ queryKey }),
    /** True while the rows shown are still those of the previous filters. */
    outdated,
    exportUrl: exportUrl(operation, input),
    scope: hashKey(queryKey),
    hasMore,
    loadingMore: pages.isFetchingNextPage,
    loadMore: () => void pages.fetchNextPage({ cancelRefetch: false }),
    newCount,
    newCountIsFloor: newCount === fresh?.data.length && fresh.nextCursor !== null,
    showNew,
  };
}
