import { z } from "zod";
import { asOpened, currency } from "@/lib/kernel/api/fields";
import { changeCompany } from "@/lib/kernel/company/change";
import { companyName, timeZone } from "@/lib/kernel/company/fields";
import { readCompany } from "@/lib/kernel/company/read";
import { edit, operation } from "./operation";

const tags = ["Company"];

const companyView = z.object({ name: z.string(), timeZone: z.string(), homeCurrency: z.string().nullable() });

const get = operation("read", {
  method: "GET",
  path: "/company",
  summary: "Read the company's name, time zone and home currency",
  tags,
})
  .input(z.object({}))
  .output(companyView)
  .handler(({ context }) => readCompany(context.ctx));

const update = edit("admin", {
  method: "PATCH",
  path: "/company",
  summary: "Change the company's name, its home currency, or the time zone that cuts its days and months",
  tags,
  audited: ["name", "timeZone", "homeCurrency"],
  current: readCompany,
})
  .input(
    z.object({
      name: companyName.optional(),
      timeZone: timeZone.optional(),
      homeCurrency: currency
        .nullable()
        .optional()
        .describe("What journals for the general ledger are valued in. Fixed months keep theirs."),
      ...asOpened,
    }),
  )
  .output(companyView)
  .handler(async ({ context: { ctx }, input: { was, ...changes } }) => {
    await changeCompany(ctx, changes);
    return readCompany(ctx);
  });

export const companyOperations = { company: { get, update } };
