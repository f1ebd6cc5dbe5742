import type { BucketView, Summary } from "@/db/formats/reconciliation";
import type { ReconciliationView } from "../runs/view";
import { BUCKET_TITLES, REASON_TITLES } from "../titles";

const BOOKING_STATES = {
  held: "Not booked: nobody has approved them.",
  proposed: "Not booked: they wait for a second person's approval.",
  queued: "They are being booked.",
};

const section = (title: string, lines: string[]) =>
  lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];

function bucketLines({ buckets, ...all }: NonNullable<Summary["rows"]>): string[] {
  const line = (title: string, { count, sums }: typeof all) =>
    [`${title}: ${count}`, ...sums.map(({ amount, currency }) => `${amount} ${currency}`)].join(", ");
  const titleOf = ({ bucket, rule }: BucketView) => BUCKET_TITLES[bucket] + (rule ? ` (${rule})` : "");
  return [...buckets.map((bucket) => line(titleOf(bucket), bucket)), line("In all", all)];
}

/** The report as plain text, for its readers' email and for its download. */
export function reportText(run: ReconciliationView, signedNote?: string): string {
  const { summary, file, signedBy, signedAt } = run;
  if (!summary) return "";
  return [
    `Reconciliation of ${run.sourceName} (${run.mode}), ${run.range}`,
    `Against ${file ? `the file ${file.name} (SHA-256 ${file.sha256})` : "the provider's API"}`,
    `Official records: ${summary.records}. Payments that agree: ${summary.agreed}. Gaps found: ${summary.gaps}.`,
    ...(signedBy && signedAt
      ? [`Signed off by ${signedBy.name || signedBy.email} <${signedBy.email}> at ${signedAt.toISOString()}.`]
      : []),
    ...(signedNote ? [signedNote] : []),
    ...section("The file's rows", summary.rows ? bucketLines(summary.rows) : []),
    ...summary.totals.flatMap(({ currency, official, ours, difference, explained }) =>
      section(currency, [
        ...Object.entries({ Official: official, Quittance: ours }).map(
          ([side, { count, paid, refunded, disputed, net }]) =>
            `${side}: ${count} paid, ${paid} less ${refunded} refunded${/[1-9]/.test(disputed ?? "") ? ` and ${disputed} disputed` : ""} = ${net}`,
        ),
        `Difference: ${difference}`,
        ...explained.map(({ reason, count, amount }) => `  ${REASON_TITLES[reason]} (${count}): ${amount}`),
      ]),
    ),
    ...section("Stated only by the official records", [
      ...summary.booked.sums.map((sum) => `${sum.kind}: ${sum.amount} ${sum.currency}`),
      ...(run.bookings ? [BOOKING_STATES[run.bookings]] : []),
      ...(run.bookingsReplacedBy
        ? [`Not booked from here: those that the later reconciliation ${run.bookingsReplacedBy} states again.`]
        : []),
    ]),
    ...section("Notes", summary.notes),
    ...section("Not checked", summary.cannotCheck),
    "",
  ].join("\n");
}
