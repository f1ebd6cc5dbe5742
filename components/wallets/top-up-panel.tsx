"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowDownLeft, ArrowUpRight, Inbox, Plus, RefreshCw, Search, type LucideIcon } from "lucide-react";
import Link from "next/link";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { Amount } from "@/components/ui/amount";
import { Button } from "@/components/ui/button";
import { Id } from "@/components/ui/copy";
import { Facts } from "@/components/ui/facts";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Timeline, type TimelineEntry } from "@/components/ui/timeline";
import type { Tone } from "@/components/ui/tone";
import { TopUpBadge, type TopUp } from "./status";

type Detail = Outputs["topUps"]["get"];

const STEPS: Record<Detail["timeline"][number]["kind"], { title: string; tone?: Tone; icon?: LucideIcon }> = {
  opened: { title: "Pending", tone: "info", icon: Plus },
  lookup: { title: "Looked up", icon: Search },
  call: { title: "Called the processor", icon: ArrowUpRight },
  reply: { title: "The processor answered", icon: ArrowDownLeft },
  cancel: { title: "Asked to cancel" },
  no_answer: { title: "No usable answer", tone: "warning" },
  notification: { title: "Into the inbox", icon: Inbox },
  verified: { title: "Verify OK", tone: "info" },
  settled: { title: "Settled", tone: "success" },
  declined: { title: "Declined", tone: "warning" },
  credited: { title: "Credited late", tone: "success" },
};

export const useTopUp = (id: string) => useQuery(api.topUps.get.queryOptions({ input: { id } }));

export function outcomeOf({ status, sends, needsDecision, declineReason, credited, failure }: TopUp): string {
  if (status === "settled") return "The funds were confirmed and credited.";
  if (status === "declined")
    return `${declineReason ?? ""}${credited ? " Its money arrived anyway, and was credited." : ""}`;
  if (needsDecision)
    return "The processor gives no outcome, and it is too old to be sent again, so a person must decide.";
  if (status === "verified") return "Verify OK: the processor accepted it, and the funds are not confirmed yet.";
  if (sends > 0) return `The processor's answer is not known yet, so it is being looked up. ${failure ?? ""}`.trim();
  return failure ? `It could not be sent, and is tried again. ${failure}` : "It has not been sent yet.";
}

export function TopUpActions({ topUp: { id, needsDecision } }: { topUp: TopUp }) {
  const me = useMe();
  const check = useAction(() => client.topUps.check({ id }), { success: outcomeOf });
  return (
    <>
      {me.can("triage") && (
        <Button icon={RefreshCw} pending={check.isPending} onClick={() => check.mutate()}>
          Check now
        </Button>
      )}
      {needsDecision && me.can("finance") && (
        <ActionDialog
          title="Give up on this top-up"
          description="First make sure that the processor's own dashboard shows no charge for it that is paid or still processing: the wallet then opens a new top-up if it needs one."
          trigger={<Button>Give up</Button>}
          submitLabel="Give up"
          danger
          onSubmit={(form) => client.topUps.giveUp({ id, reason: form.text("reason") })}
        />
      )}
    </>
  );
}

function entriesOf({ timeline, nextTryAt, declineCode }: Detail): TimelineEntry[] {
  const steps = timeline.map(({ at, kind, detail, notificationId }) => ({
    ...STEPS[kind],
    ...(kind === "declined" && declineCode === "given_up" && { title: "Given up" }),
    at,
    foldKey: kind + detail,
    detail: notificationId ? (
      <Link href={`/inbox/${notificationId}`} className="link">
        {detail}
      </Link>
    ) : (
      detail
    ),
  }));
  return nextTryAt ? [...steps, { at: nextTryAt, title: "Next lookup", icon: Search, future: true }] : steps;
}

export function TopUpDetail({ topUpKey }: { topUpKey: string }) {
  return (
    <QueryBoundary query={useTopUp(topUpKey)}>
      {(topUp) => (
        <>
          <div className="flex flex-wrap items-center gap-2">
            <Amount value={topUp.amount} currency={topUp.currency} className="text-xl font-semibold" />
            <TopUpBadge {...topUp} />
            <span className="ml-auto flex gap-2">{topUp.nextTryAt && <TopUpActions topUp={topUp} />}</span>
          </div>
          <p>{outcomeOf(topUp)}</p>
          <Section
            title={
              topUp.status === "settled" || topUp.credited ? "Why was this charged?" : "Why was this top-up started?"
            }
          >
            <p>{topUp.why}</p>
          </Section>
          <Facts
            facts={{
              "Idempotency key": <Id value={topUp.key} />,
              Payment: (
                <Id value={topUp.externalId} href={topUp.paymentId ? `/payments/${topUp.paymentId}` : undefined} />
              ),
              "Decline code": topUp.declineCode ?? undefined,
            }}
          />
          <Section title="Timeline">
            <Timeline entries={entriesOf(topUp)} />
          </Section>
        </>
      )}
    </QueryBoundary>
  );
}
