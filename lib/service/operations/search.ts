import { z } from "zod";
import { searchText } from "@/lib/kernel/api/searching";
import { search } from "@/lib/oversight/search/find";
import { hitView } from "@/lib/oversight/search/hit";
import { operation } from "./operation";

const find = operation("read", {
  method: "GET",
  path: "/search",
  summary: "Find records by an id, a part of a reference, a customer, a card's last digits, metadata or an amount",
  tags: ["Overview"],
})
  .input(z.object({ q: searchText.min(1, "must not be empty"), limit: z.int().min(1).max(200).default(8) }))
  .output(
    z.object({
      data: z
        .array(hitView)
        .describe("The closest first: an id or a whole reference, then other whole values, amounts, and parts."),
      more: z.boolean(),
      landing: z.string().nullable().describe("The page to open, if the text can only mean one record."),
    }),
  )
  .handler(({ context, input }) => search(context.ctx, context.actor, input.q, input.limit));

export const searchOperations = { search: { find } };
