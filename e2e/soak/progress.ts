// The judge of progress. Due work may be slow under faults, but the head of a queue may not stand still.
import { setTimeout as sleep } from "node:timers/promises";
import type { Stage } from "./stage";

/** The promise: what a fault does not concern goes on within the first, and what it does within the second. */
export const PROMISE_MS = { unconcerned: 5000, concerned: 30_000 };
const EVERY_MS = 500;

export const secondsOf = (ms: number): number => Math.round(ms / 100) / 10;

/** Watches until `stop`, which gives the longest that each queue stood still, in seconds. */
export function judgeProgress({ scratch: { sql }, findings }: Stage) {
  const heads = () => sql`
    select 'the inbox' as queue, (select id || ' ' || due_at from notifications where not background and due_at <= now() order by due_at limit 1) as head
    union all
    select 'the outbox', (select seq || ' ' || attempts from backlog where endpoint_id = endpoints.id and ready order by seq limit 1)
    from endpoints where coalesce(rest_until <= now(), true)
    union all
    select 'top-ups', (select id::text from top_up_steps where kind <> 'opened' order by id desc limit 1)
    where exists (select from top_ups where next_try_at <= now())`;
  const longest: Record<string, number> = { "the inbox": 0, "the outbox": 0, "top-ups": 0 };
  const reported = new Set<string>();
  let watching = true;

  async function watch(): Promise<void> {
    for (let firstSeen = new Map<string, number>(); watching; await sleep(EVERY_MS)) {
      const rows = await heads().catch(() => undefined);
      if (!rows) continue;
      const [now, before] = [performance.now(), firstSeen];
      firstSeen = new Map();
      for (const { queue, head } of rows.filter((row) => row.head)) {
        const key = `${queue}, at ${head}`;
        const since = before.get(key) ?? now;
        firstSeen.set(key, since);
        longest[queue] = Math.max(longest[queue], secondsOf(now - since));
        if (now - since <= PROMISE_MS.concerned || reported.has(key)) continue;
        reported.add(key);
        findings.add("stalled", `For 30 s nothing moved in ${key}`);
      }
    }
  }

  const watched = watch();
  return {
    async stop(): Promise<Record<string, number>> {
      watching = false;
      await watched;
      return Object.fromEntries(
        Object.entries(longest).map(([queue, s]) => [`s, the longest standstill of ${queue}`, s]),
      );
    },
  };
}
