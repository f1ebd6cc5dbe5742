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

export async function* changesTo(signed: Map<string, unknown>, client: Client, kind: string): AsyncIterable<Finding> {
  for (const [path, before] of signed) {
    const now = await client.call("GET", path);
    if (!isDeepStrictEqual(before, now)) yield { kind, detail: `At ${path}, ${firstDifference(before, now)}.` };
  }
}

export const checkSigned: Check = (world) =>
  changesTo(world.accounts.signed, world.as.admin, "a signed reconciliation has changed");
