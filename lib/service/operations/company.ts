import { z } from "zod";
import { changeCompany } from "@/lib/kernel/company/change";
import { companyName, timeZone } from "@/lib/kernel/company/fields";
import { readCompany } from "@/lib/kernel/company/read";
import { action, operation } from "./operation";

const tags = ["Company"];

const companyView = z.object({ name: z.string(), timeZone: z.string() });

const get = operation("read", {
  method: "GET",
  path: "/company",
  summary: "Read the company's name and time zone",
  tags,
})
  .input(z.object({}))
  .output(companyView)
  .handler(({ context }) => readCompany(context.ctx));

const update = action("admin", {
  method: "PATCH",
  path: "/company",
  summary: "Change the company's name, or the time zone that cuts its days and months",
  tags,
  audited: ["name", "timeZone"],
})
  .input(z.object({ name: companyName.optional(), timeZone: timeZone.optional() }))
  .output(companyView)
  .handler(async ({ context: { ctx }, input }) => {
    await changeCompany(ctx, input);
    return readCompany(ctx);
  });

export const companyOperations = { company: { get, update } };
