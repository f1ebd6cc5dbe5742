import { formatAmount, plural } from "@/components/ui/format";
import type { LedgerLine } from "@/components/ui/ledger-effect";
import type { Notification } from "./use-notification";

function describeTransfers(transfers: LedgerLine[]) {
  const [first, ...others] = transfers;
  if (!first) return undefined;
  const kind = `${first.kind.replaceAll("_", " ")}${first.reversal ? " reversal" : ""}`;
  const more = others.length > 0 ? `, and ${plural(others.length, "more transfer")}` : "";
  return `${/^[aeio]/.test(kind) ? "an" : "a"} ${kind} of ${formatAmount(first.amount, first.currency)}${more}`;
}

/** What became of a notification, in one sentence, and the words of its last attempt. */
export function outcomeOf({ state, transfers, timeline }: Pick<Notification, "state" | "transfers" | "timeline">) {
  const attempts = timeline.filter((step) => step.step === "attempt");
  const booked = describeTransfers(transfers);
  const last = attempts.at(-1);
  const applied = booked
    ? `Booked ${booked}${last?.outcome === "unchanged" ? "; the replay moved nothing more" : ""}.`
    : "Its payment was updated, and it booked no money of its own.";
  const sentences: Record<Notification["state"], string> = {
    applied,
    unchanged: booked ? applied : "Nothing changed: what it says was already known, or is out of date.",
    ignored: "Stored and ignored: it means nothing to the ledger.",
    queued: "Stored safely, and waiting its turn to be processed.",
    waiting: "It came before its payment, and will be booked when that arrives.",
    retrying: "Processing failed, and will be tried again by itself.",
    exception: booked ? `It needs a person. Earlier it booked ${booked}.` : "Nothing was booked: it needs a person.",
  };
  return { sentence: sentences[state], note: state === "queued" ? null : (last?.note ?? null) };
}
