"use client";

import { X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "../button";
import { formatCount } from "../format";
import { SelectionKeys } from "../shortcut";

/** What a bulk action applies to: these rows, or, with `allMatching`, whatever the list's filters match. */
export interface Selection<Row> {
  ids: string[];
  rows: Row[];
  allMatching: boolean;
  /** With `allMatching`, the rows that were unticked afterwards. */
  except: string[];
  clear: () => void;
}

/** With `allMatching`, `ids` holds the rows that are left out. */
const NOTHING = { ids: new Set<string>(), allMatching: false, anchor: undefined as string | undefined };

/** `scope` names the filters: a selection never outlives those under which it was made. */
export function useSelection<Row extends { id: string }>(loaded: readonly Row[], scope: string) {
  const [state, setState] = useState({ ...NOTHING, scope });
  if (state.scope !== scope) setState({ ...NOTHING, scope });
  const has = (row: Row) => state.allMatching !== state.ids.has(row.id);
  const rows = state.allMatching || state.ids.size > 0 ? loaded.filter(has) : [];
  const ids = rows.map((row) => row.id);
  const except = state.allMatching ? [...state.ids] : [];
  const clear = () => setState({ ...NOTHING, scope });

  function toggle(index: number, extend = false) {
    const row = loaded[index];
    if (!row) return;
    const anchor = extend ? loaded.findIndex(({ id }) => id === state.anchor) : -1;
    const span = anchor < 0 ? [row] : loaded.slice(Math.min(anchor, index), Math.max(anchor, index) + 1);
    const next = new Set(state.allMatching ? state.ids : ids);
    for (const { id } of span) {
      if (state.ids.has(row.id)) next.delete(id);
      else next.add(id);
    }
    setState({ ids: next, allMatching: state.allMatching, anchor: row.id, scope });
  }

  return {
    current: { ids, rows, allMatching: state.allMatching, except, clear } satisfies Selection<Row>,
    has,
    toggle,
    selectLoaded: () => setState({ ...NOTHING, ids: new Set(loaded.map((row) => row.id)), scope }),
    selectMatching: () => setState({ ...NOTHING, allMatching: true, scope }),
  };
}

interface ActionBarProps<Row> {
  selection: Selection<Row>;
  onSelectMatching?: () => void;
  children: ReactNode;
}

export function ActionBar<Row>({ selection, onSelectMatching, children }: ActionBarProps<Row>) {
  return (
    <div
      role="group"
      aria-label="Actions for the selection"
      className="sticky bottom-4 z-20 flex max-w-full flex-wrap items-center gap-2 self-center rounded-xl border border-line-strong bg-raised py-2 pr-2 pl-4 shadow-overlay"
    >
      <span role="status" className="font-medium">
        {selection.allMatching ? "All matching selected" : `${formatCount(selection.ids.length)} selected`}
        {selection.except.length > 0 && `, except ${formatCount(selection.except.length)}`}
      </span>
      {onSelectMatching && !selection.allMatching && (
        <Button variant="ghost" onClick={onSelectMatching}>
          Select all matching
        </Button>
      )}
      <SelectionKeys>{children}</SelectionKeys>
      <Button variant="ghost" icon={X} aria-label="Clear the selection" onClick={selection.clear} />
    </div>
  );
}
