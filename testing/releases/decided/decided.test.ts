// The dump is of release 0.1.0, after finance did each thing that it let go wrong. Each source, invoice and wallet is
// named for what happened to it.
import path from "node:path";
import postgres from "postgres";
import { expect, test } from "vitest";
import { migrate } from "@/db/migrate";
import { loadSettings } from "@/lib/kernel/settings";
import { verify } from "@/lib/oversight/verification/run";
import { loadBackup } from "@/lib/service/host/backups/load";
import { startApp } from "@/testing/app";
import { MIGRATIONS_FOLDER } from "@/testing/database";
import { GROUNDS, openExceptions } from "@/testing/exceptions";
import { notified } from "@/testing/reconciliation";
import { createScratchDatabase } from "@/tools/scratch/cluster";
import { SAMPLE_KEY } from "../figures";
import { findMisfits } from "../stored-json";

const SECRET = "0123456789abcdef".repeat(4);
const ledgerOf = async (sql) => (await sql`select id from transfers order by id`).map(({ id }) => id);

async function upgrade() {
  const database = await createScratchDatabase(process.env.QUITTANCE_TEST_DATABASE_URL);
  const env = { DATABASE_URL: database.databaseUrl, QUITTANCE_SECRET_KEY: SAMPLE_KEY };
  const now = await loadBackup(loadSettings(env), path.join(import.meta.dirname, "0.1.0.dump"), MIGRATIONS_FOLDER);
  const sql = postgres(database.databaseUrl, { max: 1 });
  const ledger = await ledgerOf(sql).finally(() => sql.end());
  await migrate(database.databaseUrl, MIGRATIONS_FOLDER);
  return { app: await startApp({ database, now, env }), ledger };
}

test("what people decided under 0.1.0 becomes decisions, moves no money, and is raised where it was wrong", async () => {
  const { app, ledger } = await upgrade();
  const raised = async () =>
    (await openExceptions(app)).map(({ source, kind, amount }) => `${source} ${kind} ${amount}`).sort();
  const invoices = async () =>
    Object.fromEntries((await app.list("/invoices")).map((one) => [one.reference, `${one.status} ${one.kept}`]));
  await app.api("POST", "/replays", { filter: {}, reason: "Once more" });
  await app.work();
  await app.drainInbox();

  expect(await findMisfits(app.ctx.db)).toEqual([]);
  expect(await ledgerOf(app.sql)).toEqual(ledger);
  expect((await verify(app.ctx, undefined, { rests: false })).results.flatMap(({ findings }) => findings)).toEqual([]);
  expect(await raised()).toEqual([
    "doubled decision_misfit 500.00",
    "invalid decision_misfit 33.00",
    "invalid invalid_data null",
    "invoices invoice_overpaid 49.00",
    "null decision_misfit 100.00",
    "stripe decision_misfit 100.00",
    "stripe decision_misfit 50.00",
    "waiting gap 9.00",
    "wrong-side decision_misfit 20.00",
    "wrong-side gap 20.00",
  ]);
  expect(await invoices()).toEqual({
    "kept-in-part": "overpaid 1.00",
    "written-off": "written_off 0.00",
    "paid-after-all": "paid 0.00",
    matched: "paid 0.00",
    "match-lost": "open 0.00",
  });
  expect(await app.list("/decisions", { source: "accepted" })).toMatchObject([
    { kind: "acceptance", status: "standing", amount: "1.00", ...GROUNDS },
  ]);
  expect(await app.list("/decisions", { source: "invoices", kind: "match" })).toMatchObject([
    { standing: "70.00", decidedBy: { email: "admin@example.com" }, ...GROUNDS },
  ]);

  // One that fitted now follows the evidence, one that did not can be reversed, and one that waited can be approved.
  await app.deliver({ slug: "adjusted", secret: SECRET }, notified("B", "120.00", { at: "2026-12-02T00:00:00Z" }));
  expect(await app.list("/decisions", { source: "adjusted" })).toMatchObject([{ status: "lapsed" }]);
  const [{ id }] = await app.list("/decisions", { source: "doubled" });
  await app.api("POST", `/decisions/${id}/reverse`, GROUNDS);
  const approver = await app.addPerson("finance");
  for (const waiting of await app.list("/approvals", { status: "pending" }))
    await approver.api("POST", `/approvals/${waiting.id}/approve`, {});
  expect((await raised()).filter((line) => /^(doubled|waiting) /.test(line))).toEqual([]);
  const [{ net }] = await app.sql`
    select trim_scale(sum(case when reversal then -amount else amount end)) as net
    from transfers join sources on sources.id = source_id where slug = 'doubled' and kind = 'adjustment'`;
  expect(net).toBe("0");
});
