import { desc } from "drizzle-orm";
import { z } from "zod";
import { verifications } from "@/db/schema/verifications";
import { byId } from "@/lib/kernel/api/fields";
import { olderThan, pageOf, paging, toPage } from "@/lib/kernel/api/paging";
import { wake } from "@/lib/kernel/duty";
import { VERIFY } from "@/lib/oversight/verification/duties";
import { readVerification } from "@/lib/oversight/verification/run";
import { startVerification } from "@/lib/oversight/verification/start";
import { showVerification, verificationView } from "@/lib/oversight/verification/view";
import { action, operation } from "./operation";

const tags = ["Proof"];

export const verificationOperations = {
  verifications: {
    list: operation("read", {
      method: "GET",
      path: "/verifications",
      summary: "List verifications of the books, newest first",
      tags,
    })
      .input(z.object(paging))
      .output(pageOf(verificationView))
      .handler(async ({ context: { ctx }, input: { cursor, limit } }) => {
        const { id } = verifications;
        const rows = await ctx.db
          .select()
          .from(verifications)
          .where(olderThan(id, cursor))
          .orderBy(desc(id))
          .limit(limit + 1);
        return toPage(rows.map(showVerification), limit, (row) => row.id);
      }),

    get: operation("read", { method: "GET", path: "/verifications/{id}", summary: "Read a verification", tags })
      .input(byId)
      .output(verificationView)
      .handler(async ({ context: { ctx }, input }) => showVerification(await readVerification(ctx, input.id))),

    start: action("triage", { method: "POST", path: "/verifications", summary: "Verify all the books now", tags })
      .output(verificationView)
      .handler(async ({ context: { ctx } }) => {
        wake(ctx, VERIFY);
        return showVerification(await startVerification(ctx));
      }),
  },
};
