import type { Verification } from "@/db/schema/verifications";
import { verify } from "@/lib/oversight/verification/run";
import { showVerification } from "@/lib/oversight/verification/view";
import { EXIT } from "./exit-codes";
import { withExistingInstallation } from "./installation";
import { endProgress, progress, report, type OutputOptions } from "./output";

const showProgress = ({ searchCursor, results }: Verification) =>
  progress(
    searchCursor ? "Finding what has changed" : `Checking ${results.find(({ done }) => !done)?.name.replace("_", " ")}`,
  );

export async function verifyBooks(options: OutputOptions & { changes?: boolean }): Promise<void> {
  const scope = options.changes ? "changes" : "everything";
  const run = await withExistingInstallation((ctx) => verify(ctx, showProgress, { scope }));
  endProgress();
  const result = showVerification(run);
  const lines = result.checks.flatMap(({ status, claim, scope, checked, failed, findings }) => [
    `${status === "passed" ? "ok    " : "FAILED"} ${claim} (${checked} ${scope === "changes" ? "changed and " : ""}checked${failed ? `, ${failed} wrong` : ""})`,
    ...findings.map(({ record, fault }) => `         ${record}: ${fault}`),
  ]);
  const covered = result.changedSince
    ? `This run covered what has changed since ${result.changedSince.toISOString()}.`
    : "This run covered every record.";
  report(options, result, [...lines, covered].join("\n"));
  if (result.status === "failed") process.exitCode = EXIT.needsAttention;
}
