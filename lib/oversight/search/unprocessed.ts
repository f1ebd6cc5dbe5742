// A notification that has not been processed yet has no terms, so the bodies at the end of the queue are read.
import { sql, type SQL } from "drizzle-orm";
import type { Context } from "@/lib/kernel/context";

/** The most bodies that are read for each source and state, so that the cost does not grow with a backlog. */
const MAX_BODIES = 500;
const MAX_BODY_BYTES = 64 * 1024;

/**
 * A body must hold the text as a whole JSON string, so that no secret in a body can be spelled out letter by letter.
 * PHP escapes slashes.
 */
function holdsAny(texts: string[]): SQL {
  const strings = texts.map((text) => JSON.stringify(text));
  const forms = new Set([...strings, ...strings.map((text) => text.replaceAll("/", "\\/"))]);
  return sql.join(
    [...forms].map((form) => sql`position(convert_to(${form}, 'UTF8') in body) > 0`),
    sql` or `,
  );
}

interface Unprocessed extends Record<string, unknown> {
  id: string;
  sourceId: number;
  externalId: string;
  type: string;
  state: "queued" | "retrying" | "waiting";
  at: string;
}

export const findUnprocessed = (ctx: Context, texts: string[], limit: number, sourceId?: number) =>
  ctx.db.execute<Unprocessed>(sql`
    select latest.id, sources.id as "sourceId", external_id as "externalId", type, latest.state, received_at as at
    from sources, lateral (
      select few.*, (select body from receipts where notification_id = few.id and receipts.id = few.id) as body
      from unnest(array['retrying', 'waiting', 'queued']) states(wanted), lateral (
        select id, external_id, type, state, received_at, body_bytes from notifications
        where source_id = sources.id and state between wanted and wanted order by state desc, id desc limit ${MAX_BODIES}
      ) few where body_bytes <= ${MAX_BODY_BYTES} offset 0
    ) latest
    where ${sourceId === undefined ? sql`true` : sql`sources.id = ${sourceId}`} and (${holdsAny(texts)})
    order by latest.id desc limit ${limit}`);
