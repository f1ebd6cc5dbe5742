import type { Origin } from "@/db/schema/inbox";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";
import type { OfficialRecord } from "@/lib/providers/records";
import { shortHash, storableId } from "@/lib/text";
import { storeAll, type Stored } from "./store";

/** A reading's times may be those of the fetch. The record's own are in its body. */
const withoutFetchTime = (name: string, value: unknown) => (name === "asOf" || name === "at" ? undefined : value);

/** Puts official records through the inbox, where they meet the same rules as notifications. Answers in order. */
export function submitRecords(
  tx: Context,
  source: { id: number },
  origin: Exclude<Origin, "webhook">,
  records: OfficialRecord[],
  { background = false } = {},
): Promise<Stored[]> {
  const receivedAt = tx.now();
  const items = records.map(({ recordId, type, record, reading }) => {
    const body = JSON.stringify(record);
    const fingerprint = shortHash(body + JSON.stringify(reading, withoutFetchTime));
    return {
      id: newId(receivedAt),
      sourceId: source.id,
      externalId: storableId(`${recordId}:${fingerprint}`),
      type,
      origin,
      fingerprint,
      receivedAt,
      sentAt: undefined,
      body: Buffer.from(body),
      facts: JSON.stringify(reading),
      background,
    };
  });
  return storeAll(tx, items);
}
