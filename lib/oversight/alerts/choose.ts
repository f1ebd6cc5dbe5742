import { ALERT_STAGES, type Alert, type AlertStage } from "@/db/schema/alerts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import type { OpenWork } from "@/lib/registers/exceptions/open-work";

const FIRST_PAUSE_MS = 5 * MINUTE_MS;
const PAUSE_GROWTH = 4;

/** One owner's exceptions in one group, without those that are snoozed. */
export interface Share {
  work: [OpenWork, ...OpenWork[]];
  groupId: string;
  ownerId: string;
  stage: AlertStage;
  count: number;
  /** The admins hear of it too. */
  escalates: boolean;
}

export interface AlertPlan {
  /** Shares that their owners should hear of now. */
  news: { share: Share; isFirst: boolean; alert: Alert }[];
  /** Rows that change with nothing said, so that the next rise is news again. */
  lessened: Alert[];
  /** Rows of groups that have nothing open any more. */
  cleared: Alert[];
}

const keyOf = ({ groupId, ownerId }: Pick<Alert, "groupId" | "ownerId">) => `${groupId} ${ownerId}`;
const rank = (stage: AlertStage) => ALERT_STAGES.indexOf(stage);

function sharesOf(open: OpenWork[]): Map<string, Share> {
  const shares = new Map<string, Share>();
  for (const work of open.filter(({ snoozed }) => !snoozed)) {
    const { groupId, ownerId } = work;
    const before = shares.get(keyOf(work));
    const stage = work.overdue ? "overdue" : work.severity === "urgent" ? "urgent" : "assigned";
    shares.set(keyOf(work), {
      work: [work, ...(before?.work ?? [])],
      groupId,
      ownerId,
      stage: before && rank(before.stage) > rank(stage) ? before.stage : stage,
      count: (before?.count ?? 0) + work.count,
      escalates: (before?.escalates ?? false) || work.overdue || work.kind === "worker_stopped",
    });
  }
  return shares;
}

/** A worse stage is news at once. More of the same waits for a pause that lengthens, so a flood is a few alerts. */
function isNews(share: Share, known: Alert, now: Date): boolean {
  const sinceToldMs = now.getTime() - known.toldAt.getTime();
  if (known.count === 0 || rank(share.stage) > rank(known.stage)) return true;
  if (share.stage === "overdue" && sinceToldMs >= DAY_MS) return true;
  // An urgent exception is due in four hours, so it cannot wait a day to be mentioned.
  const longestMs = share.work.some(({ severity }) => severity === "urgent") ? HOUR_MS : DAY_MS;
  const pauseMs = Math.min(FIRST_PAUSE_MS * PAUSE_GROWTH ** (known.timesTold - 1), longestMs);
  return share.count > known.count && sinceToldMs >= pauseMs;
}

/** Compares what is open with what has been told. */
export function planAlerts(open: OpenWork[], told: Alert[], now: Date): AlertPlan {
  const shares = sharesOf(open);
  const openGroups = new Set(open.map(({ groupId }) => groupId));
  const plan: AlertPlan = {
    news: [],
    lessened: [],
    cleared: told.filter(({ groupId }) => !openGroups.has(groupId)),
  };
  const known = new Map(told.map((alert) => [keyOf(alert), alert]));

  for (const [key, share] of shares) {
    const before = known.get(key);
    const { groupId, ownerId, stage, count } = share;
    if (!before || isNews(share, before, now)) {
      const timesTold = (before?.timesTold ?? 0) + 1;
      const adminsTold = share.escalates || (before?.adminsTold ?? false);
      const alert = { groupId, ownerId, stage, count, toldAt: now, timesTold, adminsTold };
      plan.news.push({ share, isFirst: !before?.count, alert });
    } else if (stage !== before.stage || count < before.count) {
      plan.lessened.push({ ...before, stage, count: Math.min(count, before.count) });
    }
  }
  for (const [key, alert] of known)
    if (alert.count > 0 && !shares.has(key) && openGroups.has(alert.groupId))
      plan.lessened.push({ ...alert, count: 0 });
  plan.news.sort((a, b) => rank(b.share.stage) - rank(a.share.stage) || b.share.count - a.share.count);
  return plan;
}
