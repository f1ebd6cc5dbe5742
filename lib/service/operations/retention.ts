import { eq } from "drizzle-orm";
import { z } from "zod";
import { erasures } from "@/db/schema/retention";
import { asOpened, byId, reason, sourceSlug } from "@/lib/kernel/api/fields";
import { olderThan, pageOf, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { found } from "@/lib/kernel/refusal";
import { RETENTION_DUTY } from "@/lib/oversight/retention/duties";
import { requestErasure } from "@/lib/oversight/retention/erase";
import { erasureView, readErasures } from "@/lib/oversight/retention/list";
import { policyView, readPolicy, setPolicy } from "@/lib/oversight/retention/policy";
import { findSource } from "@/lib/registers/sources/find";
import { action, edit, operation } from "./operation";

const MAX_DAYS = 36_500;
const MAX_REFERENCES = 1000;

const tags = ["Retention"];

const erasureInput = z
  .object({
    email: z.email().max(254).toLowerCase().optional().describe("Every stored body is searched for this address."),
    references: z
      .array(z.string().min(1).max(255))
      .max(MAX_REFERENCES)
      .default([])
      .describe("The references, or the provider's ids, of the customer's payments."),
    reason: reason.describe("It is kept, so name the request and not the customer."),
  })
  .refine(({ email, references }) => email ?? references.length > 0, {
    path: ["email"],
    error: "is required, unless references are given",
  });

const readErasure = async (ctx: Context, id: string) =>
  found((await readErasures(ctx, eq(erasures.id, id), 1))[0], "erasure");

export const retentionOperations = {
  retention: {
    get: operation("read", {
      method: "GET",
      path: "/sources/{slug}/retention",
      summary: "Read how long a source's bodies are kept",
      tags,
    })
      .input(z.object({ slug: sourceSlug }))
      .output(policyView)
      .handler(async ({ context: { ctx }, input }) => readPolicy(ctx, await findSource(ctx, input.slug))),

    set: edit("admin", {
      method: "PUT",
      path: "/sources/{slug}/retention",
      summary: "Set how long a source's bodies are kept",
      tags,
      audited: ["days"],
      current: async (tx, { slug }) => readPolicy(tx, await findSource(tx, slug)),
    })
      .input(z.object({ slug: sourceSlug, days: z.int().max(MAX_DAYS).nullable(), ...asOpened }))
      .output(policyView)
      .handler(async ({ context: { ctx }, input }) => {
        wake(ctx, RETENTION_DUTY);
        return setPolicy(ctx, await findSource(ctx, input.slug), input.days);
      }),
  },

  erasures: {
    create: action("admin", {
      method: "POST",
      path: "/erasures",
      summary: "Erase one customer's bodies and address, in every source",
      description: "Identities, amounts and the ledger stay. It runs in the background, and cannot be undone.",
      tags,
    })
      .input(erasureInput)
      .output(erasureView)
      .handler(async ({ context: { ctx, actor }, input }) => {
        wake(ctx, RETENTION_DUTY);
        return readErasure(ctx, await requestErasure(ctx, actor, input, input.reason));
      }),

    list: operation("read_admin", { method: "GET", path: "/erasures", summary: "List erasures", tags })
      .input(z.object(paging))
      .output(pageOf(erasureView))
      .handler(async ({ context: { ctx }, input: { cursor, limit } }) =>
        toPage(await readErasures(ctx, olderThan(erasures.id, cursor), limit + 1), limit, ({ id }) => id),
      ),

    get: operation("read_admin", { method: "GET", path: "/erasures/{id}", summary: "Follow an erasure", tags })
      .input(byId)
      .output(erasureView)
      .handler(({ context: { ctx }, input }) => readErasure(ctx, input.id)),
  },
};
