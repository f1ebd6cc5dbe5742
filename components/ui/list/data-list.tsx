"use client";

import clsx from "clsx";
import { ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import type { List } from "@/components/api/use-list";
import { Button, DownloadLink } from "../button";
import { NoMatch } from "../empty";
import { formatCount, plural } from "../format";
import { QueryBoundary } from "../query-boundary";
import { useShortcut } from "../shortcut";
import type { FilterState } from "./filters";
import { ListTable, ScrollSentinel, type RowProps } from "./list-table";
import { ActionBar, useSelection, type Selection } from "./selection";

interface DataListProps<Row extends { id: string }> extends RowProps<Row> {
  list: List<Row>;
  /** Shown when there are no rows and no filter is set. */
  empty: ReactNode;
  filters?: FilterState;
  /** The filters' controls. */
  toolbar?: ReactNode;
  /** At the toolbar's right, before the export button. */
  actions?: ReactNode;
  /** Between the toolbar and the rows. */
  chart?: ReactNode;
  /** Makes rows selectable, and fills the bar that floats over a selection. */
  bulkActions?: (selection: Selection<Row>) => ReactNode;
  /** Offers "all matching": the bulk actions must then send the filters and `except` instead of the ids. */
  allowAllMatching?: boolean;
}

export function DataList<Row extends { id: string }>(props: DataListProps<Row>) {
  const { list, empty, filters, toolbar, actions, chart, bulkActions, allowAllMatching, ...rowProps } = props;
  const selection = useSelection(list.outdated ? [] : (list.data ?? []), list.scope);
  const selecting = selection.current.ids.length > 0 || selection.current.allMatching;
  const hasToolbar = Boolean(toolbar ?? actions);
  const exportLink = Boolean(list.data?.length) && (
    <DownloadLink href={list.exportUrl} size={hasToolbar ? undefined : "sm"}>
      Export
    </DownloadLink>
  );
  useShortcut("Escape", selection.current.clear, selecting);

  return (
    <div className="flex min-w-0 flex-col gap-3">
      {hasToolbar && (
        <div className="flex flex-wrap items-center gap-2">
          {toolbar}
          {filters?.active && (
            <Button variant="ghost" onClick={filters.clear}>
              Clear
            </Button>
          )}
          <div className="ml-auto flex items-center gap-2">
            {actions}
            {exportLink}
          </div>
        </div>
      )}
      {chart}
      <QueryBoundary query={list}>
        {(rows) => {
          if (rows.length === 0) return filters?.active ? <NoMatch onClear={filters.clear} /> : empty;
          return (
            <div aria-busy={list.outdated} className="relative flex flex-col gap-2">
              <div role="status" className="absolute -top-3 left-1/2 z-10 -translate-x-1/2">
                {list.newCount > 0 && !selecting && (
                  <Button size="sm" variant="primary" icon={ArrowUp} onClick={list.showNew}>
                    {formatCount(list.newCount)}
                    {list.newCountIsFloor && "+"} new
                  </Button>
                )}
              </div>
              <ListTable {...rowProps} rows={rows} selection={bulkActions && selection} />
              <div
                className={clsx(
                  "flex items-center gap-3 text-xs text-muted",
                  props.embedded && !list.hasMore && hasToolbar && "hidden",
                )}
              >
                {plural(rows.length, "row")}
                {list.hasMore && " so far"}
                {selecting && list.newCount > 0 && ". New rows wait until the selection is cleared."}
                {list.hasMore && (
                  <Button size="sm" pending={list.loadingMore} onClick={list.loadMore}>
                    Load more
                  </Button>
                )}
                {!hasToolbar && <span className="ml-auto">{exportLink}</span>}
                {list.hasMore && !props.embedded && <ScrollSentinel key={rows.length} onReach={list.loadMore} />}
              </div>
            </div>
          );
        }}
      </QueryBoundary>
      {selecting && bulkActions && (
        <ActionBar
          selection={selection.current}
          onSelectMatching={allowAllMatching ? selection.selectMatching : undefined}
        >
          {bulkActions(selection.current)}
        </ActionBar>
      )}
    </div>
  );
}
