import { sql } from "drizzle-orm";
import { company } from "@/db/schema/company";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { readCompany } from "./read";

export async function changeCompany(
  tx: Transaction,
  changes: { name?: string; timeZone?: string; homeCurrency?: string | null },
): Promise<void> {
  const before = await readCompany(tx);
  const { name = before.name, timeZone = before.timeZone, homeCurrency = before.homeCurrency } = changes;
  if (timeZone !== before.timeZone) {
    if (before.closedUntil)
      throw new Refusal(409, "timeZone: cannot change once a month is closed, since it would move that month's end");
    const known = await tx.db.execute(sql`select from pg_timezone_names where name = ${timeZone}`);
    if (known.length === 0) throw new Refusal(400, `timeZone: the database does not know ${timeZone}`);
  }
  await tx.db.update(company).set({ name, timeZone, homeCurrency });
}
