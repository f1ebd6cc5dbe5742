import { and, eq, gt, lte } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { rejections } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import { storeArrivals, verifyArrival } from "@/lib/intake/inbox/arrival";
import type { Transaction } from "@/lib/kernel/context";
import { idFloor } from "@/lib/kernel/ids";
import { noteVerified, verifierOf } from "@/lib/registers/sources/verifier";
import { triesOf } from "./read";

const ROWS_AT_A_TIME = 250;

/** Verifies a source's rejections again, each as of its arrival, and moves those that pass into the inbox. */
export async function readmit(tx: Transaction, source: Source, { preview = false } = {}) {
  const verifier = verifierOf(tx, source);
  const result = { admitted: 0, stillRejected: 0 };
  // A flood may add rows for as long as this runs.
  const last = tx.now();
  for (let after = idFloor(new Date(0)); ;) {
    const rows = await tx.db
      .select()
      .from(rejections)
      .where(and(eq(rejections.sourceId, source.id), gt(rejections.id, after), lte(rejections.firstReceivedAt, last)))
      .orderBy(rejections.id)
      .limit(ROWS_AT_A_TIME);
    const end = rows.at(-1);
    if (!end) return result;
    after = end.id;
    const genuine = rows.flatMap((row) => {
      const arrival = triesOf(tx, row).find((one) => !verifyArrival(verifier, one));
      return arrival ? { id: row.id, arrival } : [];
    });
    result.stillRejected += rows.length - genuine.length;
    result.admitted += genuine.length;
    if (preview) continue;
    for (const { arrival } of genuine) await noteVerified(tx, verifier, arrival);
    await tx.db.delete(rejections).where(
      isAnyOf(
        rejections.id,
        genuine.map(({ id }) => id),
      ),
    );
    await storeArrivals(
      tx,
      verifier,
      genuine.map(({ arrival }) => arrival),
    );
  }
}
