import { z } from "zod";
import type { Verification } from "@/db/schema/verifications";
import { CHECKS } from "./run";

const status = z.enum(["running", "passed", "failed"]);

export const verificationView = z.object({
  id: z.string(),
  status,
  startedAt: z.date(),
  finishedAt: z.date().nullable(),
  checks: z.array(
    z.object({
      name: z.string(),
      claim: z.string(),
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
  startedAt,
  finishedAt,
  results,
}: Verification): z.infer<typeof verificationView> => ({
  id,
  status: statusOf(
    finishedAt !== null,
    results.some(({ failed }) => failed > 0),
  ),
  startedAt,
  finishedAt,
  checks: results.map(({ done, ...result }) => ({
    ...result,
    claim: CHECKS[result.name]?.claim ?? result.name,
    status: statusOf(done, result.failed > 0),
  })),
});
