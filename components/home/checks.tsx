import clsx from "clsx";
import Link from "next/link";
import { TONE_ICON } from "@/components/ui/badge";
import { formatCount, formatDuration } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { useNow } from "@/components/ui/time";
import { TONE_TEXT, type Tone } from "@/components/ui/tone";
import { exceptionsPage, type Overview } from "./overview";

interface Check {
  label: string;
  count: number;
  href: string;
  /** The tone in which a count other than zero is shown. */
  tone: Tone;
  since?: Date | null;
  countLimit?: number;
}

function checksOf({ inbox, outbox, exceptions, troubledWallets }: Overview): Check[] {
  const ofKind = (label: string, kind: string, { open, oldestAt }: typeof exceptions.all): Check => ({
    label,
    count: open,
    href: exceptionsPage("open", { kind }),
    tone: "warning",
    since: oldestAt,
  });
  const inState = (label: string, state: "queued" | "retrying" | "waiting", tone: Tone): Check => ({
    label,
    count: inbox[state],
    href: `/inbox?state=${state}`,
    tone,
    countLimit: inbox.countLimit,
  });
  return [
    ofKind("Quiet sources", "source_quiet", exceptions.quietSources),
    ofKind("Sources being rejected", "source_rejecting", exceptions.rejectingSources),
    { ...inState("Notifications queued", "queued", inbox.behind ? "danger" : "info"), since: inbox.dueSince },
    inState("Notifications retrying", "retrying", "warning"),
    inState("Waiting for a payment or a provider", "waiting", "info"),
    { label: "Failing endpoints", count: outbox.failingEndpoints, href: "/endpoints", tone: "warning" },
    {
      label: "Messages waiting",
      count: outbox.waiting,
      href: "/endpoints",
      tone: "info",
      since: outbox.oldestWaitingAt,
    },
    { label: "Messages undelivered", count: outbox.undelivered, href: "/messages?state=undelivered", tone: "danger" },
    {
      label: "Reconciliation gaps",
      count: exceptions.gaps.open + exceptions.gaps.snoozed,
      href: "/gaps?status=open",
      tone: "warning",
      since: exceptions.gaps.oldestAt,
    },
    ofKind("Top-ups declined", "top_up_declined", exceptions.declinedTopUps),
    {
      label: "Wallets needing attention",
      count: troubledWallets,
      href: "/wallets",
      tone: "warning",
      countLimit: inbox.countLimit,
    },
  ];
}

/** The path of money from a provider to the user's app, with what is waiting at each step. */
export function Checks({ overview }: { overview: Overview }) {
  const now = useNow();
  return (
    <Section title="From provider to your app">
      <ul className="card divide-y overflow-hidden">
        {checksOf(overview).map(({ label, count, href, tone, since, countLimit }) => {
          const shownTone = count > 0 ? tone : "success";
          const Icon = TONE_ICON[shownTone];
          return (
            <li key={label}>
              <Link
                href={href}
                prefetch={false}
                className="flex h-9 items-center gap-2 px-3 -outline-offset-2 hover:bg-canvas"
              >
                <Icon className={TONE_TEXT[shownTone]} />
                <span className="flex-1 truncate">{label}</span>
                {count > 0 && since && (
                  <span className="text-xs text-muted">
                    for {formatDuration(Math.max(1000, now - since.getTime()), 1)}
                  </span>
                )}
                <span className={clsx("tabular-nums", count > 0 ? "font-medium" : "text-muted")}>
                  {formatCount(count)}
                  {count === countLimit && "+"}
                </span>
              </Link>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
