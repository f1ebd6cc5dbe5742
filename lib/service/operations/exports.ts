import { call, isProcedure, type AnyProcedure } from "@orpc/server";
import { z } from "zod";
import type { Access } from "@/lib/kernel/access";
import { MAX_PAGE_ROWS, type Page } from "@/lib/kernel/api/paging";
import { exportName, OWN_ROUTES } from "@/lib/kernel/exports/addresses";
import { columnsOf } from "@/lib/kernel/exports/columns";
import { csvOutput, csvReply, csvRoute } from "@/lib/kernel/exports/csv";
import { recordAudit } from "@/lib/registers/audit/record";
import { operation } from "./operation";

/** Lists of choices for a form, which hold no records. */
const CATALOGUES = new Set(["providers", "mappings-presets", "messages-types", "notifications-types"]);

/** Each page of it reads the file from its start. The report holds the file, and the bucket of each line. */
const FILE_ROWS = "reconciliations-rows";

function rowSchemaOf(output: unknown): z.ZodObject | undefined {
  if (!(output instanceof z.ZodObject) || !("nextCursor" in output.shape)) return undefined;
  const data: unknown = output.shape.data;
  return data instanceof z.ZodArray && data.element instanceof z.ZodObject ? data.element : undefined;
}

/** A misspelt filter is refused: dropped, it would export more than was asked for. */
function filtersOf(input: unknown) {
  const fields = Object.entries<z.ZodType>(input instanceof z.ZodObject ? input.shape : {});
  return z.strictObject(Object.fromEntries(fields.filter(([name]) => name !== "cursor" && name !== "limit")));
}

interface Definition extends Pick<AnyProcedure["~orpc"], "route"> {
  meta: { access: Access };
  inputSchema?: unknown;
  outputSchema?: unknown;
}

function exportOf(list: AnyProcedure, path: string[]) {
  const { route, meta, inputSchema, outputSchema } = list["~orpc"] as Definition;
  const [name, row] = [exportName(path), rowSchemaOf(outputSchema)];
  if (!row || route.method !== "GET" || OWN_ROUTES.has(name) || CATALOGUES.has(name) || name === FILE_ROWS)
    return undefined;
  const columns = columnsOf(row);
  const summary = `As CSV: ${route.summary}`;
  return operation(meta.access, {
    ...csvRoute,
    path: `/exports/${name}`,
    summary,
    tags: ["Exports"],
  })
    .input(filtersOf(inputSchema))
    .output(csvOutput)
    .handler(async ({ context: { ctx, headers, actor }, input }) => {
      // Each page is a call of the list itself, so a key that is revoked part-way ends the download.
      const readPage = (cursor: string | undefined) =>
        call(list, { ...input, cursor, limit: MAX_PAGE_ROWS }, { context: { ctx, headers } }) as Promise<Page<unknown>>;
      const scope = [input.month, input.asOf, input.mode === "test" && "test"].filter(
        (value) => typeof value === "string",
      );
      const reply = await csvReply([name, ...scope].join("-"), { columns, readPage });
      await recordAudit(ctx, actor, { action: "exports.download", subject: name, details: input });
      return reply;
    });
}

function exportsUnder(router: object, parent: string[]): object {
  const entries = Object.entries(router).map(([step, branch]: [string, object]) => {
    const path = [...parent, step];
    return [step, isProcedure(branch) ? exportOf(branch, path) : exportsUnder(branch, path)] as const;
  });
  return Object.fromEntries(entries.filter(([, branch]) => branch));
}

/** Adds `GET /exports/<name>` for each list in the router, with that list's filters and roles. */
export const withExports = <Router extends object>(router: Router): Router => ({
  ...router,
  exports: exportsUnder(router, []),
});
