import { hash } from "node:crypto";

/** Every message about a record starts with this, so the index of ids also finds them. */
export const idPrefix = (recordId: string): string => `msg_${recordId.replaceAll("-", "")}_`;

/** The same record, revision, type and endpoint always give the same id. */
export const messageId = (recordId: string, revision: number, type: string, endpointId: string): string =>
  `${idPrefix(recordId)}${revision}_${hash("sha256", `${endpointId} ${type}`).slice(0, 12)}`;

/** The bounds of the ids that share `id`'s record. It may be a prefix. */
export function idsOfRecord(id: string): [from: string, to: string] {
  const prefix = id.split("_", 2).join("_");
  return [`${prefix}_`, `${prefix}_~`];
}
