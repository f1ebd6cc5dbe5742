import { verify } from "@/lib/oversight/verification/run";
import { showVerification } from "@/lib/oversight/verification/view";
import { EXIT } from "./exit-codes";
import { withExistingInstallation } from "./installation";
import { endProgress, progress, report, type OutputOptions } from "./output";

export async function verifyBooks(options: OutputOptions): Promise<void> {
  const run = await withExistingInstallation((ctx) =>
    verify(ctx, ({ results }) => progress(`Checking ${results.find(({ done }) => !done)?.name.replace("_", " ")}`)),
  );
  endProgress();
  const result = showVerification(run);
  const lines = result.checks.flatMap(({ status, claim, checked, failed, findings }) => [
    `${status === "passed" ? "ok    " : "FAILED"} ${claim} (${checked} checked${failed ? `, ${failed} wrong` : ""})`,
    ...findings.map(({ record, fault }) => `         ${record}: ${fault}`),
  ]);
  report(options, result, lines.join("\n"));
  if (result.status === "failed") process.exitCode = EXIT.needsAttention;
}
