// Every list takes `cursor` and `limit`. One that is short by its nature reads all its rows, and is cut into pages here.
import type { AnyProcedure } from "@orpc/server";
import type { StandardHandlerOptions, StandardHandlerPlugin } from "@orpc/server/standard";
import { z } from "zod";
import { isGroup } from "@/lib/kernel/api/edits";
import { MAX_PAGE_ROWS, readCursor, type Page } from "@/lib/kernel/api/paging";
import { Refusal } from "@/lib/kernel/refusal";
import type { Call } from "@/lib/service/operations/operation";

const has = (schema: unknown, field: string) => schema instanceof z.ZodObject && field in schema.shape;

export function isShortList({ "~orpc": { route, inputSchema, outputSchema } }: AnyProcedure): boolean {
  return route.method === "GET" && has(outputSchema, "nextCursor") && !has(inputSchema, "cursor");
}

const count = z.coerce.number().int().min(1);

function cut({ data, ...rest }: Page<unknown>, cursor: unknown, limit: unknown): Page<unknown> {
  const start = cursor ? readCursor(cursor, count) : 0;
  const size = limit === undefined ? data.length : count.max(MAX_PAGE_ROWS).safeParse(limit).data;
  if (size === undefined) throw new Refusal(400, `limit: must be a whole number from 1 to ${MAX_PAGE_ROWS}`);
  const end = start + size;
  return { ...rest, data: data.slice(start, end), nextCursor: end < data.length ? String(end) : null };
}

export class ShortListsPlugin implements StandardHandlerPlugin<Call> {
  init(options: StandardHandlerOptions<Call>): void {
    options.clientInterceptors ??= [];
    options.clientInterceptors.push(async (call) => {
      if (!isShortList(call.procedure) || !isGroup(call.input)) return call.next();
      const { cursor, limit, ...input } = call.input;
      return cut((await call.next({ ...call, input })) as Page<unknown>, cursor, limit);
    });
  }
}
