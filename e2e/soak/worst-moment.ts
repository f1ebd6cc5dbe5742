import { until } from "@/tools/scratch/until";
import type { Member } from "./member";

/** What it settles for as time passes: a batch about to write its rows, any write, any open transaction. */
const AIMS = [
  { limitMs: 2200, statement: /insert into "(payments|transfers|wallet_entries)"/ },
  { limitMs: 500, statement: /\b(insert into|update) / },
];
const BUSY = { limitMs: 1000, everyMs: 1 };

/**
 * Strikes one of the members while it holds locks. If it can, it does so between the halves of a statement, where no
 * timeout of Postgres applies. Gives nothing if none of them is up.
 */
export async function atWorstMoment(members: Member[], strike: (member: Member) => void) {
  const up = () => members.filter(({ isUp }) => isUp);
  const relays = members.map(({ relay }) => relay);
  let struck: Member | undefined;
  for (const { limitMs, statement } of AIMS) {
    for (const member of members)
      member.relay.onHalfStatement = (firstHalf) => {
        if (struck || !member.isUp || !statement.test(firstHalf.toString("latin1"))) return;
        struck = member;
        strike(member);
      };
    await until("half a statement", () => struck, { limitMs, everyMs: 5 }).catch(() => {});
  }
  for (const relay of relays) relay.onHalfStatement = () => {};
  if (struck) return { member: struck, midStatement: true };

  const busy = () => up().find(({ relay }) => relay.openTransactions() > 0);
  const member = await until("an open transaction", busy, BUSY).catch(() => up()[0]);
  if (member) strike(member);
  return member && { member, midStatement: false };
}
