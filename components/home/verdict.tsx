import clsx from "clsx";
import Link from "next/link";
import { TONE_ICON } from "@/components/ui/badge";
import { formatAmount, formatCount, plural } from "@/components/ui/format";
import { Stat } from "@/components/ui/stat";
import { Time } from "@/components/ui/time";
import { TONE_FILL, TONE_TEXT, type Tone } from "@/components/ui/tone";
import { exceptionsPage, type Overview } from "./overview";

const spell = (amounts: Overview["exceptions"]["testAtRisk"]) =>
  new Intl.ListFormat("en-GB").format(amounts.map(({ amount, currency }) => formatAmount(amount, currency)));

function judge({ exceptions: { all }, inbox, outbox }: Overview): { tone: Tone; title: string; href?: string } {
  const tone = all.urgent + all.overdue > 0 ? "danger" : "warning";
  const href = exceptionsPage(all.open > 0 ? "open" : "snoozed");
  if (all.atRisk.length > 0) return { tone, title: `${spell(all.atRisk)} at risk`, href };
  if (inbox.behind) return { tone: "danger", title: "Notifications are not being booked", href: "/inbox?state=queued" };
  // An exception with no amount may still hide money, as a notification that cannot be read does.
  if (all.open > 0) return { tone, title: `${plural(all.open, "exception needs", "exceptions need")} a person`, href };
  if (all.snoozed > 0)
    return { tone: "info", title: `${plural(all.snoozed, "exception is", "exceptions are")} snoozed`, href };
  if (outbox.failingEndpoints > 0)
    return { tone: "warning", title: "Booked, but not reaching your app", href: "/endpoints" };
  if (outbox.heldByPause > 0)
    return {
      tone: "warning",
      title: `Sending is paused: ${plural(outbox.heldByPause, "message waits", "messages wait")}`,
      href: "/endpoints",
    };
  return { tone: "success", title: "No money is stuck" };
}

export function Verdict({ overview }: { overview: Overview }) {
  const { all, mine, owners, testAtRisk } = overview.exceptions;
  const { tone, title, href } = judge(overview);
  const Icon = TONE_ICON[tone];
  return (
    <section aria-label="Is any money stuck?" className="flex flex-col gap-3">
      <div className="card flex items-center gap-3.5 p-4">
        <span
          className={clsx(
            "flex size-10 shrink-0 items-center justify-center rounded-full",
            TONE_FILL[tone],
            TONE_TEXT[tone],
          )}
        >
          <Icon className="size-5" />
        </span>
        <div className="min-w-0">
          <h2 className="text-xl font-semibold tracking-tight tabular-nums">
            {href ? (
              <Link href={href} className="hover:underline">
                {title}
              </Link>
            ) : (
              title
            )}
          </h2>
          <p className="text-muted">
            {all.oldestAt ? (
              <>
                {plural(all.open + all.snoozed, "exception")} with {plural(owners.length, "person", "people")}; the
                oldest was raised <Time value={all.oldestAt} />.
              </>
            ) : (
              "No exception is open."
            )}
            {testAtRisk.length > 0 && ` Test money at risk: ${spell(testAtRisk)}.`}
          </p>
        </div>
      </div>
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-3 xl:grid-cols-6">
        <Stat label="Yours" value={formatCount(mine.open)} href={exceptionsPage("mine")} />
        <Stat
          label="Urgent"
          value={formatCount(all.urgent)}
          tone={all.urgent > 0 ? "danger" : undefined}
          href={exceptionsPage("urgent")}
        />
        <Stat
          label="Overdue"
          value={formatCount(all.overdue)}
          tone={all.overdue > 0 ? "danger" : undefined}
          href={exceptionsPage("overdue")}
        />
        <Stat label="All open" value={formatCount(all.open)} href={exceptionsPage("open")} />
        <Stat label="Snoozed" value={formatCount(all.snoozed)} href={exceptionsPage("snoozed")} />
        <Stat
          label="To approve"
          value={formatCount(overview.pendingApprovals)}
          tone={overview.pendingApprovals > 0 ? "warning" : undefined}
          href="/approvals"
        />
      </div>
    </section>
  );
}
