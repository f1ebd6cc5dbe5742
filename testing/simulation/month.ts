// The month's close, which all histories of an installation share.
import { GROUNDS } from "./actions/action";
import { closeAll } from "./actions/exceptions";
import { readExceptions, type Books, type Finding } from "./checks/books";
import type { Client } from "./client";
import { MONTH } from "./model/calendar";
import type { World } from "./world";

const PATH = `/months/${MONTH.name}`;
const REPORTS = [
  ...["trial-balance", "provider-balances", "wallet-roll-forward", "daily-journal"].map((name) => `${PATH}/${name}`),
  `/ledger/trial-balance?asOf=${MONTH.lastDay}`,
];

export interface Closing {
  closedAt: string;
  reports: Map<string, unknown>;
}

/** An open exception cannot be waived, so finance accepts them all. */
export async function clearDesk(world: World): Promise<void> {
  const open = await readExceptions(world, { status: "open" });
  if (open.length > 0) await closeAll(world, "first", open);
}

export async function closeMonth(finance: Client): Promise<Closing> {
  const { blockers, digest } = await finance.call<{ blockers: { id: string }[]; digest: string }>("GET", PATH);
  const waive = blockers.map(({ id }) => id);
  const signature = { signedAs: "The first person", note: GROUNDS.reason, waive, digest };
  const { closedAt } = await finance.call<Closing>("POST", `${PATH}/close`, signature);
  const reports = new Map<string, unknown>();
  for (const path of REPORTS) reports.set(path, await finance.call("GET", path));
  return { closedAt, reports };
}

export const bookedAfter = ({ closedAt }: Closing, { transfers }: Books): Finding[] =>
  transfers
    .filter(({ recordedAt, effectiveAt }) => recordedAt > closedAt && effectiveAt < MONTH.end)
    .map(({ kind, amount }) => ({ kind: "booked into a closed month", detail: `A ${kind} of ${amount}.` }));
