import { sql } from "drizzle-orm";
import type { ReportedGap } from "@/db/formats/gaps";

/** A `ReportedGap` as it stands now, for a row of `reconciliation_gaps`. */
export const reportedGap = sql<ReportedGap>`(
  select json_build_object(
    'externalId', g.external_id, 'kind', g.kind, 'cause', g.cause, 'amount', g.amount::text, 'currency', g.currency,
    'at', g.at, 'origin', g.origin, 'lines', (select coalesce(json_agg(entry -> 'line'), '[]') from json_array_elements(g.official -> 'entries') entry),
    'ours', g.sides -> 'ours', 'official', g.sides -> 'official',
    'resolution', e.resolution, 'closedBecause', e.closed_because, 'closedAt', e.closed_at,
    'closedBy', (select email from users where users.id = e.closed_by),
    'evidence', (
      select json_agg(json_build_object('text', event.evidence, 'fileId', event.file_id) order by event.id)
      from exception_events event where event.exception_id = e.id and num_nonnulls(event.evidence, event.file_id) > 0
    )
  )
  from gaps g join exceptions e on e.id = g.exception_id where g.id = reconciliation_gaps.gap_id
)`;
