import { and, eq, gt, lte } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { rejections, type Rejection } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import { holdAll } from "@/lib/intake/holding/hold";
import { judge } from "@/lib/intake/holding/judge";
import { storeArrivals } from "@/lib/intake/inbox/arrival";
import type { Transaction } from "@/lib/kernel/context";
import { idFloor } from "@/lib/kernel/ids";
import type { Arrival } from "@/lib/providers/contract/provider";
import { noteVerified, verifierOf, type Verifier } from "@/lib/registers/sources/verifier";
import { triesOf } from "./read";

const ROWS_AT_A_TIME = 250;

/** Of each rejection the try that passes, or else every try that only a call to the provider can judge. */
async function judgeAgain(tx: Transaction, verifier: Verifier, rows: Rejection[]) {
  const genuine: { id: string; arrival: Arrival; believed: Arrival }[] = [];
  const unproven: { id: string; verifier: Verifier; arrival: Arrival; subject: string }[] = [];
  for (const row of rows) {
    const { id } = row;
    const toHold = [];
    for (const arrival of triesOf(tx, row)) {
      const judged = await judge(tx, verifier, arrival);
      if ("subject" in judged) toHold.push({ id, verifier, arrival, subject: judged.subject });
      if (!("believed" in judged)) continue;
      genuine.push({ id, arrival, believed: judged.believed });
      break;
    }
    if (genuine.at(-1)?.id !== id) unproven.push(...toHold);
  }
  return { genuine, unproven };
}

/**
 * Verifies a source's rejections again, each as of its arrival, and moves those that pass into the inbox. Those that
 * need a call to the provider are held for it again, as far as there is room.
 */
export async function readmit(tx: Transaction, source: Source, { preview = false } = {}) {
  const verifier = verifierOf(tx, source);
  const result = { admitted: 0, held: 0, stillRejected: 0 };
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
    const { genuine, unproven } = await judgeAgain(tx, verifier, rows);
    const hadRoom = preview ? new Set(unproven) : await holdAll(tx, source.id, unproven);
    const leftOut = new Set(unproven.flatMap((one) => (hadRoom.has(one) ? [] : one.id)));
    const held = new Set(unproven.flatMap(({ id }) => (leftOut.has(id) ? [] : id)));
    result.admitted += genuine.length;
    result.held += held.size;
    result.stillRejected += rows.length - genuine.length - held.size;
    if (preview) continue;
    for (const { believed } of genuine) await noteVerified(tx, verifier, believed);
    await tx.db.delete(rejections).where(isAnyOf(rejections.id, [...genuine.map(({ id }) => id), ...held]));
    await storeArrivals(
      tx,
      verifier,
      genuine.map(({ arrival }) => arrival),
    );
  }
}
