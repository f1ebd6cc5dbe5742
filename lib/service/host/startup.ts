import { lockNames } from "@/db/locks";
import { company } from "@/db/schema/company";
import { checkInheritedDecisions } from "@/lib/finance/mending/inherited";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { seal, unseal } from "@/lib/kernel/sealing";
import { ensureFirstAdmin } from "@/lib/oversight/people/first-admin";
import { closeToVisitors } from "./exposure";

async function checkSecretKey(tx: Transaction): Promise<void> {
  const { keyCheck } = await readCompany(tx);
  if (!keyCheck) {
    await tx.db.update(company).set({ keyCheck: seal(tx, "quittance") });
    return;
  }
  try {
    unseal(tx, keyCheck);
  } catch {
    throw new Error("QUITTANCE_SECRET_KEY is not the key that this database's secrets were encrypted with.");
  }
}

/** What every start does once the database is migrated. Several processes may do it at once. */
export function prepareInstallation(ctx: Context): Promise<{ setupLink?: string }> {
  return transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["installation"]);
    await checkSecretKey(tx);
    await checkInheritedDecisions(tx);
    const setUp = await ensureFirstAdmin(tx);
    await closeToVisitors(tx);
    return setUp;
  });
}
