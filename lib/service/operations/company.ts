import { z } from "zod";
import { asOpened } from "@/lib/kernel/api/fields";
import { changeCompany } from "@/lib/kernel/company/change";
import { companyName, timeZone } from "@/lib/kernel/company/fields";
import { readCompany } from "@/lib/kernel/company/read";
import { edit, operation } from "./operation";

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

const update = edit("admin", {
  method: "PATCH",
  path: "/company",
  summary: "Change the company's name, or the time zone that cuts its days and months",
  tags,
  audited: ["name", "timeZone"],
  current: readCompany,
})
  .input(z.object({ name: companyName.optional(), timeZone: timeZone.optional(), ...asOpened }))
  .output(companyView)
  .handler(async ({ context: { ctx }, input: { was, ...changes } }) => {
    await changeCompany(ctx, changes);
    return readCompany(ctx);
  });

export const companyOperations = { company: { get, update } };
