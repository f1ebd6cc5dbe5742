import clsx from "clsx";
import type { ReactNode } from "react";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  align?: "right";
  /** Leaves the column out when the table is narrower than about 510 (sm), 770 (md) or 960 (lg) pixels. */
  hideBelow?: "sm" | "md" | "lg";
}

const HIDDEN_BELOW = { sm: "@max-lg:hidden", md: "@max-3xl:hidden", lg: "@max-[60rem]:hidden" };

export function columnClass({ align, hideBelow }: Pick<Column<never>, "align" | "hideBelow">) {
  return clsx(
    "px-3 @max-sm:px-2",
    align === "right" ? "text-right tabular-nums" : "text-left",
    hideBelow && HIDDEN_BELOW[hideBelow],
  );
}

export function HeaderCells<Row>({ columns }: { columns: readonly Column<Row>[] }) {
  return columns.map((column, index) => (
    <th
      key={index}
      scope="col"
      style={{ width: column.width }}
      className={clsx("h-8.5 truncate text-xs font-medium text-muted", columnClass(column))}
    >
      {column.header || <span className="sr-only">Actions</span>}
    </th>
  ));
}

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  empty?: ReactNode;
  /** A last row of totals, one cell per column. */
  footer?: readonly ReactNode[];
}

/** A few rows that are already loaded. Anything that pages is a `DataList`. */
export function Table<Row>({ label, rows, columns, empty = "None yet.", footer }: TableProps<Row>) {
  if (rows.length === 0) return <div className="card px-4 py-3 text-muted">{empty}</div>;
  return (
    <div
      role="group"
      aria-label={`${label}, scrolls sideways`}
      tabIndex={0}
      className="card @container relative overflow-x-auto"
    >
      <table aria-label={label} className="w-full">
        <thead className="bg-canvas">
          <tr>
            <HeaderCells columns={columns} />
          </tr>
        </thead>
        <tbody>
          {rows.map((row, rowIndex) => (
            <tr key={rowIndex} className="border-t">
              {columns.map((column, index) => (
                <td key={index} className={clsx("py-2", columnClass(column))}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
        {footer && (
          <tfoot>
            <tr className="border-t border-line-strong font-semibold">
              {columns.map((column, index) => (
                <td key={index} className={clsx("py-2", columnClass(column))}>
                  {footer[index]}
                </td>
              ))}
            </tr>
          </tfoot>
        )}
      </table>
    </div>
  );
}
