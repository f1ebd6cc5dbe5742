import { sql } from "drizzle-orm";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { transaction, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { providerOf } from "@/lib/providers/registry";
import { apiAccessOf } from "@/lib/registers/sources/api-access";
import { loadSources } from "@/lib/registers/sources/find";

const BATCH_ROWS = 20;
/** The payment's own notification usually follows its refund's within moments. */
const FIRST_AFTER_MS = MINUTE_MS;
const MAX_WAIT_MINUTES = 240;

type Due = { sourceId: number; externalId: string };

/** Sets the next try before this one is made, with a wait that doubles, so that no two workers ask at once. */
function claim(ctx: Context): Promise<Due[]> {
  const now = ctx.now();
  return ctx.db.execute<Due>(sql`
    with waiting as (
      select distinct payment_id from sources join notifications on source_id = sources.id
      where sealed_api_key is not null and state = 'waiting' and awaits_payment and payment_id is not null
        and notifications.id < ${idFloor(later(now, -FIRST_AFTER_MS))}
    ), forgotten as (
      delete from payment_lookups where payment_id not in (select payment_id from waiting)
    ), claimed as (
      insert into payment_lookups as lookup (payment_id, tries, due_at)
      select payment_id, 1, ${later(now, FIRST_AFTER_MS)}::timestamptz from waiting left join payment_lookups using (payment_id)
      where due_at is null or due_at <= ${now} limit ${BATCH_ROWS}
      on conflict (payment_id) do update set tries = lookup.tries + 1,
        due_at = ${now}::timestamptz + least(2 ^ least(lookup.tries, 10), ${MAX_WAIT_MINUTES}) * interval '1 minute'
      where lookup.due_at <= ${now}
      returning payment_id
    )
    select source_id as "sourceId", external_id as "externalId" from claimed join payments on payments.id = payment_id`);
}

/** Asks the provider for the payments that refunds are waiting for. */
export async function lookUpAwaitedPayments(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const due = await claim(ctx);
  if (due.length === 0) return false;
  const sources = await loadSources(ctx, due);
  for (const { sourceId, externalId } of due) {
    if (signal.aborted) break;
    const source = sources(sourceId);
    const access = apiAccessOf(ctx, source, signal);
    try {
      const record = access && (await providerOf(source).records?.findPayment(access, externalId));
      if (record) await transaction(ctx, (tx) => submitRecords(tx, source, "lookup", [record]));
    } catch (err) {
      ctx.log.warn({ err, source: source.slug }, "a payment could not be looked up, and will be tried again");
    }
  }
  return due.length === BATCH_ROWS;
}
