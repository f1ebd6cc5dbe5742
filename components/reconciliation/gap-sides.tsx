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
  { name: "Amount", marks: ["amount_differs", "currency_differs", "capture_unlisted"], show: money("amount") },
  { name: "Refunded", marks: ["refund_differs", "refund_unlisted"], show: money("refunded") },
  { name: "Disputed", marks: ["dispute_differs", "dispute_unlisted"], show: money("disputed") },
  {
    name: "Fees",
    marks: ["fee_differs"],
    show: ({ fees }) => fees && (fees.length > 0 ? <Amounts amounts={fees} /> : "None"),
  },
  { name: "Time", marks: [], show: ({ at }) => at && <Time value={at} format="minute" /> },
];

/** The one figure of a gap that is about no payment. */
const PLAIN_FIELDS: Partial<Record<Gap["kind"], string>> = {
  movement_differs: "Change to the balance",
  movement_unlisted: "Change to the balance",
  row_unplaced: "Sum of the rows",
  total_differs: "Total",
};

export const isAboutPayment = ({ kind }: Gap): boolean => !(kind in PLAIN_FIELDS);

export function GapSides({ gap }: { gap: Gap }) {
  const plain = PLAIN_FIELDS[gap.kind];
  const fields = plain ? [{ name: plain, marks: [gap.kind], show: money("amount") }] : FIELDS;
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
        {side ? (field.show(side) ?? <span className="text-muted">Not stated</span>) : field === fields[0] && absent}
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
    sideColumn(
      gap.kind === "total_differs" ? "Its rows" : "Quittance",
      gap.ours,
      plain ? "Not booked" : "Never received",
    ),
  ];
  return <Table label="Both sides" rows={fields} columns={columns} />;
}
