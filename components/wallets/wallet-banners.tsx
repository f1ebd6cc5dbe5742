"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatAmount } from "@/components/ui/format";
import { Time } from "@/components/ui/time";
import { OpenExceptions } from "@/components/inbox/open-exceptions";
import { topUpPath, type Wallet } from "./status";
import { StopBanner } from "./stop";
import { outcomeOf, TopUpActions, useTopUp } from "./top-up-panel";

type Exception = Outputs["exceptions"]["list"]["data"][number];

/** A banner that tells of a trouble links to its exception, which then needs no banner of its own. */
interface Linked {
  exception: Exception | undefined;
}

const ExceptionLink = ({ exception }: Linked) =>
  exception && <ButtonLink href={`/exceptions/${exception.id}`}>Open the exception</ButtonLink>;

function OpenTopUp({ topUpKey, exception }: { topUpKey: string } & Linked) {
  const topUp = useTopUp(topUpKey).data;
  if (!topUp) return null;
  return (
    <Banner
      role="status"
      tone={topUp.needsDecision ? "danger" : exception ? "warning" : "info"}
      title={`A top-up of ${formatAmount(topUp.amount, topUp.currency)} is open`}
      action={
        <>
          <ExceptionLink exception={exception} />
          <ButtonLink href={topUpPath(topUp.walletId, topUpKey)}>Timeline</ButtonLink>
          <TopUpActions topUp={topUp} />
        </>
      }
    >
      {outcomeOf(topUp)} No other starts until it ends.
    </Banner>
  );
}

const PAUSES = {
  declined: "The last top-up was declined. A new payment method resumes them.",
  disputed: "The customer disputed a top-up.",
  capped: "The next one would pass the wallet's cap. Raising the cap in the settings resumes them.",
};

function Paused({ wallet: { id, topUp }, exception }: { wallet: Wallet } & Linked) {
  const canResume = useMe().can(topUp?.pausedBecause === "disputed" ? "finance" : "triage");
  if (!topUp?.pausedBecause || topUp.pausedBecause === "stopped") return null;
  const resume = (
    <ActionDialog
      title="Resume top-ups"
      description="If the wallet is at its floor, its payment method is charged at once."
      trigger={<Button>Resume top-ups</Button>}
      submitLabel="Resume"
      success="Top-ups resumed"
      onSubmit={(form) => client.wallets.resume({ id, reason: form.text("reason") })}
    />
  );
  return (
    <Banner
      tone="warning"
      title="Top-ups are paused"
      action={
        <>
          <ExceptionLink exception={exception} />
          {canResume && topUp.pausedBecause !== "capped" && resume}
        </>
      }
    >
      {exception?.cause ?? PAUSES[topUp.pausedBecause]}{" "}
      {topUp.resumeAt && (
        <>
          Otherwise the next try is at <Time value={topUp.resumeAt} format="minute" />.
        </>
      )}
    </Banner>
  );
}

function Arrears({ wallet: { arrears, currency, graceEndsAt, suspendedAt }, exception }: { wallet: Wallet } & Linked) {
  if (!graceEndsAt) return null;
  const title = `${formatAmount(arrears, currency)} of recurring charges is unpaid`;
  return suspendedAt ? (
    <Banner tone="danger" title={title} action={<ExceptionLink exception={exception} />}>
      The wallet is suspended: debits and holds are refused until money arrives and the charges are posted.
    </Banner>
  ) : (
    <Banner tone="warning" title={title}>
      Unless money arrives, the wallet is suspended at <Time value={graceEndsAt} format="minute" />.
    </Banner>
  );
}

export function WalletBanners({ wallet }: { wallet: Wallet }) {
  const { id, topUp, suspendedAt } = wallet;
  const input = { wallet: id, status: "open", limit: 3 } as const;
  const open = useQuery(api.exceptions.list.queryOptions({ input })).data?.data ?? [];
  const find = (wanted: Exception["kind"], shown: unknown) => open.find(({ kind }) => shown && kind === wanted);
  const pause = topUp?.enabled && topUp.pausedBecause;
  const suspended = find("wallet_suspended", suspendedAt);
  const unresolved = find("top_up_unresolved", topUp?.openKey);
  const paused = find("top_up_declined", pause === "declined") ?? find("top_up_capped", pause === "capped");
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {topUp?.enabled && <StopBanner />}
      <Arrears wallet={wallet} exception={suspended} />
      {topUp?.openKey && <OpenTopUp topUpKey={topUp.openKey} exception={unresolved} />}
      {pause && <Paused wallet={wallet} exception={paused} />}
      <OpenExceptions exceptions={open.filter((exception) => ![suspended, unresolved, paused].includes(exception))} />
    </div>
  );
}
