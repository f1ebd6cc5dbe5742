import type { NotificationFilter } from "@/lib/intake/inbox/list-filter";
import type { ReplayChoice } from "@/lib/intake/replays/choice";
import { client, serverUrl } from "./client";
import { EXIT, UsageError } from "./exit-codes";
import { follow } from "./follow";
import { describeCounts, report, type OutputOptions } from "./output";

const FAILURES = ["invalid", "failed", "crashed"] as const;

export type ReplayOptions = OutputOptions & NotificationFilter & { reason?: string; owner?: string; preview?: boolean };

export async function replay(ids: string[], options: ReplayOptions): Promise<void> {
  const { json, reason, owner, preview, ...filter } = options;
  if (ids.length > 0 === Object.keys(filter).length > 0) {
    throw new UsageError("Give either notifications' ids, or a filter such as --source and --state.");
  }
  const choice = ids.length > 0 ? { ids } : { filter };
  if (preview) return showPreview(choice, { json });
  if (!reason) throw new UsageError("Give a --reason, or look first with --preview.");

  const { id } = await client.replays.start({ ...choice, reason, ownerId: owner });
  const result = await follow(
    () => client.replays.get({ id }),
    ({ total, counts }) => `Replaying ${total}: ${describeCounts(counts)}`,
  );
  const link = serverUrl(`/replays/${id}`).href;
  report({ json }, result, `Replayed ${result.total}: ${describeCounts(result.counts)}. ${link}`);
  const unknown = new Set(ids).size - result.total;
  if (unknown > 0) console.error(`${unknown} of the ids named no notification.`);
  const hasFailures = FAILURES.some((outcome) => result.counts[outcome]);
  if (result.status !== "done" || hasFailures || unknown > 0) process.exitCode = EXIT.needsAttention;
}

async function showPreview(choice: ReplayChoice, options: OutputOptions): Promise<void> {
  const preview = await client.replays.preview(choice);
  const { count, rehearsed, outcomes, effect } = preview;
  const lines = [
    `Would replay ${count}${rehearsed < count ? `; of the first ${rehearsed}` : ""}: ${describeCounts(outcomes)}.`,
    ...effect.map(
      ({ kind, reversal, amount, currency, mode }) =>
        `  ${kind}${reversal ? " reversed" : ""}: ${amount} ${currency} (${mode})`,
    ),
    ...(effect.length === 0 ? ["No money would move."] : []),
  ];
  report(options, preview, lines.join("\n"));
}
