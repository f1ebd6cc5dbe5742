// One locking transaction for each debit, behind node:http, with prepared statements and the product's own tables.
// With LOCKING=statement it is a single statement, so the lock is not held across a round trip.
import { once } from "node:events";
import { createServer } from "node:http";
import postgres, { type Sql, type TransactionSql } from "postgres";
import { debitInput, keyOf } from "@/lib/books/wallets/inputs";
import { keyed, type Keyed } from "@/lib/books/wallets/keys";
import { openContext } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { newId } from "@/lib/kernel/ids";
import { found } from "@/lib/kernel/refusal";
import { loadSettings } from "@/lib/kernel/settings";
import { authenticate } from "@/lib/oversight/auth/authenticate";
import { readBody } from "@/server/read-body";

/** More connections only lengthen the queue for the row's lock. */
const POOL_SIZE = 4;
const MAX_BODY_BYTES = 2 ** 20;

const settings = loadSettings(process.env);
const ctx = openContext(settings);
const pool = postgres(settings.databaseUrl, { max: POOL_SIZE });

type Debit = ReturnType<typeof debitInput.parse> & Keyed;

/** A used key fails on its unique index, which spares the baseline a lookup. */
function write(sql: Sql | TransactionSql, debit: Debit) {
  const at = new Date();
  const {
    id,
    amount,
    idempotencyKey,
    fingerprint,
    reason = null,
    usageReference = null,
    userId,
    apiKeyId = null,
  } = debit;
  return sql`
    with wallet as (
      update wallets set last_entry_at = ${at}, spent = spent + ${amount}, usage_count = usage_count + 1, usage_amount = usage_amount + ${amount}
      where id = ${id} and suspended_at is null and balance - held >= ${amount} returning *
    ), entry as (
      insert into wallet_entries (wallet_id, sequence, id, at, kind, amount, held_change, balance, held, crossed_floor,
        idempotency_key, fingerprint, reason, usage_reference, user_id, api_key_id)
      select id, last_sequence + 1, ${newId(at)}, ${at}, 'debit', -${amount}::numeric, 0, balance - ${amount}, held, false,
        ${idempotencyKey}, ${fingerprint}, ${reason}, ${usageReference}, ${userId}, ${apiKeyId}
      from wallet returning *
    ), transfer as (
      insert into transfers (id, key, mode, kind, reversal, debit, credit, currency, amount, effective_at, recorded_at, wallet_id)
      select entry.id, 'wallet:' || wallet_id || ':' || sequence, mode, 'usage', false, 'wallets', 'revenue', currency, -amount, at, at, wallet_id
      from entry, wallet
    )
    select * from entry`;
}

const inTransaction = (debit: Debit) =>
  pool.begin(async (sql) => {
    await sql`select balance, held from wallets where id = ${debit.id} for no key update`;
    return write(sql, debit);
  });

const commit = process.env.LOCKING === "statement" ? (debit: Debit) => write(pool, debit) : inTransaction;

const server = createServer((request, response) => {
  async function answer(): Promise<void> {
    const headers = request.headers as Headers;
    const body = await readBody({ method: "POST", url: "", headers, body: request }, MAX_BODY_BYTES);
    const actor = found(await authenticate(ctx, headers), "key");
    const input = debitInput.parse({ ...(JSON.parse(String(body)) as object), id: request.url?.split("/")[4] });
    const key = keyed(actor, keyOf(headers, input), ["debit", input.amount, input.reason, input.usageReference]);
    const [entry] = await commit({ ...input, ...key });
    const reply = JSON.stringify(entry ?? {});
    response
      .writeHead(entry ? 200 : 402, { "content-type": "application/json", "content-length": Buffer.byteLength(reply) })
      .end(reply);
  }
  answer().catch((error: unknown) => {
    console.error(error);
    response.writeHead(503).end();
  });
});
await once(server.listen(settings.port, "127.0.0.1"), "listening");
console.log("The baseline is running.");
