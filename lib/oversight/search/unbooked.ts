// A payment whose notification was unreadable or rejected has no record. Only the stored body names it.
import { sql, type SQL } from "drizzle-orm";
import type { Mode } from "@/db/columns";
import { priced, type Hit } from "./hit";
import type { Finder, Query } from "./match";

/** The most bodies that are searched for each source and state, so that the cost does not grow with a backlog. */
const MAX_BODIES = 1000;
const MAX_BODY_BYTES = 64 * 1024;
/** Tells an id, a reference or an address from a word that any body may hold. */
const IDENTIFYING = /^(?=.*[\d@]).{4,}$/;

/**
 * A body must hold the text as a whole JSON string, so that no secret in a body can be spelled out letter by letter.
 * PHP escapes slashes.
 */
function namesIt({ spellings }: Query): SQL {
  const strings = spellings.map((text) => JSON.stringify(text));
  const forms = new Set([...strings, ...strings.map((text) => text.replaceAll("/", "\\/"))]);
  return sql.join(
    [...forms].map((form) => sql`position(convert_to(${form}, 'UTF8') in body) > 0`),
    sql` or `,
  );
}

interface Row extends Record<string, unknown> {
  id: string;
  externalId: string | null;
  state: string;
  at: string;
  slug: string;
  name: string;
  mode: Mode;
}

function toHit({ id, externalId, state, at, slug, name, mode }: Row): Hit {
  const rejected = state === "rejected";
  const why = state === "exception" ? "it needs a person" : "it has not been processed yet";
  return {
    kind: rejected ? "rejection" : "notification",
    id,
    title: externalId ?? name,
    detail: rejected
      ? `Not booked: a request to ${name} names this, but failed verification.`
      : `Not booked: a notification from ${name} names this, but ${why}.`,
    status: state,
    ...priced(),
    mode,
    at: new Date(at),
    page: rejected ? `/rejections?source=${slug}` : `/inbox/${id}`,
    exact: false,
  };
}

export const findUnbooked: Finder = async (ctx, query) => {
  if (!IDENTIFYING.test(query.text)) return [];
  const rows = await ctx.db.execute<Row>(sql`
    select latest.id, external_id as "externalId", latest.state, received_at as at, slug, name, mode from sources, lateral (
      select few.id, external_id, few.state, received_at,
        (select body from receipts where notification_id = few.id and receipts.id = few.id) as body
      from unnest(array['exception', 'retrying', 'waiting', 'queued']) states(wanted), lateral (
        select id, external_id collate "default", state collate "default", received_at, body_bytes from notifications
        where source_id = sources.id and state between wanted and wanted order by state desc, id desc limit ${MAX_BODIES}
      ) few where body_bytes <= ${MAX_BODY_BYTES}
      union all (
        select id, external_id, 'rejected', received_at, body from rejections
        where source_id = sources.id and size <= ${MAX_BODY_BYTES} order by id desc limit ${MAX_BODIES}
      ) offset 0
    ) latest
    where external_id = ${query.text} or ${namesIt(query)} order by latest.id desc limit ${query.limit}`);
  return rows.map(toHit);
};
