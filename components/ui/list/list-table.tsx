"use client";

import clsx from "clsx";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent, useRef, useState, type MouseEvent } from "react";
import { useShortcut } from "../shortcut";
import { columnClass, HeaderCells, type Column } from "../table";
import type { useSelection } from "./selection";
import { ROW_HEIGHT_PIXELS, useVisibleRows } from "./use-visible-rows";

export interface RowProps<Row> {
  label: string;
  /** Every row is one line. With `href`, the first column becomes the link, so put no control in it. */
  columns: readonly Column<Row>[];
  href?: (row: Row) => string;
  /** Opens the row in place, in a side panel say. `href` then serves a new tab. */
  onOpen?: (row: Row) => void;
  /** Further keys that act on the row under the cursor, such as `{ r: replay }`. */
  rowKeys?: Record<string, (row: Row) => void>;
  highlight?: (row: Row) => boolean;
  /** For a list that shares its page or sits in a dialog: it takes no keys, and loads more only when asked. */
  embedded?: boolean;
}

interface ListTableProps<Row extends { id: string }> extends RowProps<Row> {
  rows: readonly Row[];
  selection?: ReturnType<typeof useSelection<Row>>;
}

/** An amount that is too wide for its column puts its currency on a second line, and is not cut. */
const WRAPS = "leading-4 *:whitespace-normal";
const CONTROLS = "a, button, input, label, select";

export function ListTable<Row extends { id: string }>(props: ListTableProps<Row>) {
  const { label, rows, columns, href, onOpen, selection, embedded } = props;
  const router = useRouter();
  const body = useRef<HTMLTableSectionElement>(null);
  const [cursorId, setCursorId] = useState<string>();
  const cursor = cursorId === undefined ? -1 : rows.findIndex((row) => row.id === cursorId);
  const { start, end } = useVisibleRows(body, rows.length, !embedded);

  function open(row: Row) {
    if (onOpen) onOpen(row);
    else if (href) router.push(href(row));
  }
  function move(step: number) {
    const rowAt = (index: number) => body.current?.querySelector<HTMLElement>(`[aria-rowindex="${index + 2}"]`);
    (rowAt(Math.max(0, Math.min(rows.length - 1, cursor + step))) ?? rowAt(start))?.focus();
  }
  function onRowClick(event: MouseEvent<HTMLElement>, row: Row) {
    const { target } = event;
    // Clicks inside a cell's dialog bubble here through its portal.
    if (!(target instanceof Element) || !event.currentTarget.contains(target)) return;
    if (!target.closest(CONTROLS) && !window.getSelection()?.toString()) open(row);
  }
  useShortcut("j", () => move(1), !embedded, { repeats: true });
  useShortcut("k", () => move(-1), !embedded, { repeats: true });
  useShortcut("x", () => selection?.toggle(cursor), !embedded);

  const cursorRow = rows[cursor];
  const selectedCount = selection?.current.ids.length ?? 0;
  return (
    <div className="card @container relative overflow-x-auto">
      {cursorRow &&
        Object.entries(props.rowKeys ?? {}).map(([key, act]) => (
          <RowKey key={key} name={key} onPress={() => act(cursorRow)} enabled={selectedCount === 0} />
        ))}
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        className="w-full table-fixed border-separate border-spacing-0"
      >
        <thead className="bg-canvas">
          <tr aria-rowindex={1}>
            {selection && (
              <th scope="col" className="w-9">
                <RowCheckbox
                  label="Select all loaded rows"
                  checked={selectedCount === rows.length}
                  onToggle={selectedCount === rows.length ? selection.current.clear : selection.selectLoaded}
                />
              </th>
            )}
            <HeaderCells columns={columns} />
          </tr>
        </thead>
        <tbody ref={body} className="[overflow-anchor:none]">
          <Spacer rows={start} />
          {rows.slice(start, end).map((row, offset) => (
            <tr
              key={row.id}
              aria-rowindex={start + offset + 2}
              tabIndex={onOpen && !href ? 0 : -1}
              style={{ height: ROW_HEIGHT_PIXELS }}
              className={clsx(
                "-outline-offset-2 *:border-t",
                (href ?? onOpen) && "cursor-pointer",
                selection?.has(row) ? "bg-accent-soft" : props.highlight?.(row) ? "bg-warning-soft" : "hover:bg-canvas",
              )}
              onFocus={() => setCursorId(row.id)}
              onClick={(event) => onRowClick(event, row)}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.target !== event.currentTarget) return;
                event.preventDefault();
                open(row);
              }}
            >
              {selection && (
                <td>
                  <RowCheckbox
                    label={`Select row ${start + offset + 1}`}
                    checked={selection.has(row)}
                    onToggle={(extend) => selection.toggle(start + offset, extend)}
                  />
                </td>
              )}
              {columns.map((column, index) => (
                <td key={index} className={clsx("truncate", column.align === "right" && WRAPS, columnClass(column))}>
                  {index === 0 && href ? (
                    <Link
                      href={href(row)}
                      prefetch={false}
                      className="font-medium"
                      onNavigate={(event) => {
                        if (!onOpen) return;
                        event.preventDefault();
                        onOpen(row);
                      }}
                    >
                      {column.cell(row)}
                    </Link>
                  ) : (
                    column.cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
          <Spacer rows={rows.length - end} />
        </tbody>
      </table>
    </div>
  );
}

function Spacer({ rows }: { rows: number }) {
  return rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT_PIXELS }} />;
}

function RowKey({ name, onPress, enabled }: { name: string; onPress: () => void; enabled: boolean }) {
  useShortcut(name, onPress, enabled);
  return null;
}

function RowCheckbox({
  label,
  checked,
  onToggle,
}: {
  label: string;
  checked: boolean;
  onToggle: (extend: boolean) => void;
}) {
  return (
    <label className="flex h-8 cursor-pointer items-center pl-3.5">
      <span className="sr-only">{label}</span>
      <input
        type="checkbox"
        className="size-3.5"
        checked={checked}
        onChange={({ nativeEvent }) => onToggle("shiftKey" in nativeEvent && nativeEvent.shiftKey === true)}
      />
    </label>
  );
}

/** Calls `onReach` when the reader scrolls near this point of the page. */
export function ScrollSentinel({ onReach }: { onReach: () => void }) {
  const marker = useRef<HTMLSpanElement>(null);
  const reach = useEffectEvent(onReach);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && reach(), {
      rootMargin: "600px",
    });
    if (marker.current) observer.observe(marker.current);
    return () => observer.disconnect();
  }, []);
  return <span ref={marker} />;
}
