import { z } from "zod";
import { SCOPES, type Verification } from "@/db/schema/verifications";
import { CHECKS } from "./checks";

const status = z.enum(["running", "passed", "failed"]);

export const verificationView = z.object({
  id: z.string(),
  status,
  scope: z.enum(SCOPES),
  changedSince: z.date().nullable().describe("With the scope `changes`: when the run before it began."),
  startedAt: z.date(),
  finishedAt: z.date().nullable(),
  checks: z.array(
    z.object({
      name: z.string(),
      claim: z.string(),
      scope: z.enum(SCOPES).describe("A check that failed last time covers everything, as do a few small ones."),
      status,
      checked: z.int(),
      failed: z.int(),
      findings: z
        .array(z.object({ record: z.string(), link: z.string(), fault: z.string() }))
        .describe("The first hundred."),
    }),
  ),
});

const statusOf = (done: boolean, failed: boolean) => (!done ? "running" : failed ? "failed" : "passed");

export const showVerification = ({
  id,
  changedSince,
  startedAt,
  finishedAt,
  results,
}: Verification): z.infer<typeof verificationView> => ({
  id,
  status: statusOf(
    finishedAt !== null,
    results.some(({ failed }) => failed > 0),
  ),
  scope: changedSince ? "changes" : "everything",
  changedSince,
  startedAt,
  finishedAt,
  checks: results.map(({ done, ofChanges, ...result }) => ({
    ...result,
    scope: ofChanges ? "changes" : "everything",
    claim: CHECKS[result.name]?.claim ?? result.name,
    status: statusOf(done, result.failed > 0),
  })),
});
