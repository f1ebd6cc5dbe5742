import clsx from "clsx";
import type { ReactNode } from "react";
import { Amount, Amounts } from "@/components/ui/amount";
import { Badge, StatusBadge } from "@/components/ui/badge";
import { Table, type Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { Gap } from "./types";

type Side = NonNullable<Gap["ours"]>;

interface Field {
  name: string;
  /** The kinds of gap for which this field is highlighted. */
  marks: Gap["kind"][];
  /** Gives null where the side does not state this field. */
  show: (side: Side) => ReactNode;
}

const money = (field: "amount" | "refunded" | "disputed") =>
  function Money(side: Side) {
    const value = side[field];
    return value && <Amount value={value} currency={side.currency} />;
  };

const FIELDS: Field[] = [
  {
    name: "Status",
    marks: ["status_differs", "missing_here", "missing_at_provider"],
    show: ({ status }) => status && <StatusBadge status={status} />,
  },
  { name: "Amount", marks: ["amount_differs", "currency_differs"], show: money("amount") },
  { name: "Refunded", marks: ["refund_differs"], show: money("refunded") },
  { name: "Disputed", marks: ["dispute_differs"], show: money("disputed") },
  {
    name: "Fees",
    marks: ["fee_differs"],
    show: ({ fees }) => fees && (fees.length > 0 ? <Amounts amounts={fees} /> : "None"),
  },
  { name: "Time", marks: [], show: ({ at }) => at && <Time value={at} format="minute" /> },
];

export function GapSides({ gap }: { gap: Gap }) {
  const differs = (field: Field) => field.marks.includes(gap.kind);
  const sideColumn = (header: string, side: Side | null, absent: string): Column<Field> => ({
    header,
    cell: (field) => (
      <span
        className={clsx(
          "inline-block",
          differs(field) && "-mx-1.5 rounded bg-warning-soft px-1.5 py-0.5 font-semibold",
        )}
      >
        {side
          ? (field.show(side) ?? <span className="text-muted">Not stated</span>)
          : field.name === "Status" && absent}
      </span>
    ),
  });
  const columns: Column<Field>[] = [
    {
      header: "Field",
      cell: (field) => (
        <span className="flex flex-wrap items-center gap-x-2 font-medium">
          {field.name} {differs(field) && <Badge tone="warning">Differs</Badge>}
        </span>
      ),
    },
    sideColumn(gap.origin === "file" ? "The file" : "The provider", gap.official, "Not listed"),
    sideColumn("Quittance", gap.ours, "Never received"),
  ];
  return <Table label="Both sides" rows={FIELDS} columns={columns} />;
}
