// What people signed never changes.
import { isDeepStrictEqual } from "node:util";
import type { Client } from "../client";
import type { Check, Finding } from "./books";

function firstDifference(signed: unknown, now: unknown, path = ""): string {
  if (signed instanceof Object && now instanceof Object) {
    const [before, after] = [signed, now] as Record<string, unknown>[];
    const key = Object.keys({ ...before, ...after }).find((key) => !isDeepStrictEqual(before?.[key], after?.[key]));
    return firstDifference(before?.[key ?? ""], after?.[key ?? ""], `${path}.${key}`);
  }
  return `${path} was ${JSON.stringify(signed)}, and is ${JSON.stringify(now)}`;
}

/** A gap of a signed reconciliation also shows who works on it now, which was never signed. */
const LIVE_FIELDS = ["owner", "dueAt", "severity", "appliedAt", "canApply", "proposed", "paymentId", "notificationId"];
const signedPartOf = (page: unknown): unknown =>
  JSON.parse(JSON.stringify(page, (field, value: unknown) => (LIVE_FIELDS.includes(field) ? undefined : value)));

export async function* changesTo(signed: Map<string, unknown>, client: Client, kind: string): AsyncIterable<Finding> {
  for (const [path, page] of signed) {
    const [before, now] = [page, await client.call("GET", path)].map(signedPartOf);
    if (!isDeepStrictEqual(before, now)) yield { kind, detail: `At ${path}, ${firstDifference(before, now)}.` };
  }
}

export const checkSigned: Check = (world) =>
  changesTo(world.accounts.signed, world.as.admin, "a signed reconciliation has changed");
