import { formatAmount, plural } from "@/components/ui/format";
import type { LedgerLine } from "@/components/ui/ledger-effect";
import type { AttemptOutcome } from "@/db/schema/inbox";
import type { Notification } from "./use-notification";

function describeTransfers(transfers: LedgerLine[]) {
  const [first, ...others] = transfers;
  if (!first) return undefined;
  const kind = `${first.kind.replaceAll("_", " ")}${first.reversal ? " reversal" : ""}`;
  const more = others.length > 0 ? `, and ${plural(others.length, "more entry", "more entries")}` : "";
  return `${/^[aeio]/.test(kind) ? "an" : "a"} ${kind} of ${formatAmount(first.amount, first.currency)}${more}`;
}

/** Its transfers then include those of a reading that no longer holds, and say nothing of the present one. */
function describeRereading(says: Notification["says"], versions: (number | null)[]) {
  const [stated] = says;
  if (!stated || new Set(versions).size < 2) return undefined;
  const amount = stated.currency ? formatAmount(stated.amount, stated.currency) : stated.amount;
  const status = stated.status ? ` (${stated.status})` : "";
  return `Rebooked as a ${stated.kind} of ${amount}${status}, under version ${versions.at(-1)} of the mapping.`;
}

/** A fault begins with a field's name, which must keep its case, so it cannot open a sentence. */
export const noteOf = ({ outcome, note }: { outcome: AttemptOutcome; note: string | null }) =>
  note && (outcome === "invalid" || outcome === "failed") ? `Cause: ${note}` : note;

/** What became of a notification, in one sentence, and the words of its last attempt. */
export function outcomeOf({
  state,
  says,
  transfers,
  timeline,
}: Pick<Notification, "state" | "says" | "transfers" | "timeline">) {
  const attempts = timeline.filter((step) => step.step === "attempt");
  const booked = describeTransfers(transfers);
  const last = attempts.at(-1);
  const bookedUnder = attempts.filter(({ outcome }) => outcome === "applied" || outcome === "unchanged");
  const wasReplaced = transfers.length !== 1 || transfers[0]?.amount !== says[0]?.amount;
  const rebooked = wasReplaced
    ? describeRereading(
        says,
        bookedUnder.map(({ mappingVersion }) => mappingVersion),
      )
    : undefined;
  const applied = booked
    ? `Booked ${booked}${last?.outcome === "unchanged" ? "; the replay moved nothing more" : ""}.`
    : "Its payment was updated, and it booked no money of its own.";
  const unchanged = last?.note
    ? "Stored. It moves no money by itself."
    : "Nothing changed: what it says was already known, or is out of date.";
  const sentences: Record<Notification["state"], string> = {
    applied: rebooked ?? applied,
    unchanged: booked ? applied : unchanged,
    ignored: booked
      ? "Ignored under the present mapping. What it had booked was taken back."
      : "Stored and ignored: it means nothing to the ledger.",
    queued: "Stored safely, and waiting its turn to be processed.",
    waiting: last?.note
      ? "It waits for the provider's answer, and its money is booked when that comes."
      : "It came before its payment, and will be booked when that arrives.",
    retrying: "Processing failed, and will be tried again by itself.",
    exception: booked
      ? `It needs a person. ${rebooked ?? `Earlier it booked ${booked}.`}`
      : "Nothing was booked: it needs a person.",
  };
  return { sentence: sentences[state], note: state === "queued" || !last ? null : noteOf(last) };
}
