"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { AccountsDialog, useAccountTitle } from "@/components/ledger/account-dialogs";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import type { JournalFormat } from "@/db/formats/journal-words";
import { groupBy } from "@/lib/kernel/grouping";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import type { Preview } from "./choices";
import { RateActions } from "./rate-dialogs";

export function ReissueDialog({ month, latest }: { month: string; latest: number }) {
  return (
    <ActionDialog
      title="Reissue the journal"
      description={`Edition ${latest + 1} takes the accounts and the set-up as they are now. Edition ${latest} stays, with its files. If you have imported it, download only what differs.`}
      trigger={<Button>Reissue</Button>}
      submitLabel="Reissue"
      success="The journal is reissued"
      onSubmit={(form) =>
        client.journals.reissue({
          month,
          replaces: latest,
          revalue: form.checked("revalue"),
          reason: form.text("reason"),
        })
      }
    >
      <Checkbox
        name="revalue"
        label="Value the month again"
        hint="With today's home currency, rule and rates. Later months whose values change are reissued too."
      />
    </ActionDialog>
  );
}

function Obstacle({ preview: { obstacle, currency, missingRates } }: { preview: Preview }) {
  const isFinance = useMe().can("finance");
  const [first] = missingRates;
  const action = first ? (
    isFinance && (
      <>
        <RateActions {...first} />
        <ButtonLink href="/ledger/set-up">Set up fetching</ButtonLink>
      </>
    )
  ) : (
    <ButtonLink href={currency ? "/ledger/set-up" : "/settings"}>{currency ? "Journal set-up" : "Settings"}</ButtonLink>
  );
  return (
    <Banner tone="warning" title={first ? "Rates are missing" : "There is no journal yet"} action={action}>
      {obstacle}
    </Banner>
  );
}

const NEEDS = { xero: "a code", datev: "a code", quickbooks: "a name", plain: "a code or a name" };

function Gaps({ preview: { gaps, state }, format }: { preview: Preview; format: JournalFormat }) {
  const isFinance = useMe().can("finance");
  const titleOf = useAccountTitle();
  const all = useQuery(api.ledger.accounts.queryOptions({ input: {} })).data?.data ?? [];
  const rows = all.filter((row) =>
    gaps.some(
      (gap) =>
        gap.account === row.account &&
        (["source", "currency", "movement"] as const).every((by) => !row[by] || row[by] === gap[by]),
    ),
  );
  return (
    <Banner
      tone="warning"
      title={`These accounts need ${NEEDS[format]}${state === "fixed" ? ". Set them, then reissue the journal" : ""}`}
      action={isFinance && rows.length > 0 && <AccountsDialog accounts={rows} />}
    >
      <ul>
        {[...groupBy(gaps, ({ account }) => account)].map(([account, own]) => {
          const only = (by: "source" | "currency") =>
            new Set(own.map((gap) => gap[by])).size === 1 ? own[0]?.[by] : null;
          const title = titleOf({
            account,
            source: only("source") ?? null,
            currency: only("currency") ?? null,
            movement: null,
          });
          return (
            <li key={account}>
              {title}: {[...new Set(own.map(({ movement }) => ledgerLabel(movement).toLowerCase()))].join(", ")}
            </li>
          );
        })}
      </ul>
    </Banner>
  );
}

/** What stands in the file's way, and what a person should know before importing it. */
export function JournalStanding({ preview, format }: { preview: Preview; format: JournalFormat }) {
  const { state, obstacle, gaps, faults, isOutdated, edition, editions } = preview;
  const isLatest = edition === editions.length;
  return (
    <>
      {obstacle && <Obstacle preview={preview} />}
      {gaps.length > 0 && <Gaps preview={preview} format={format} />}
      {faults.length > 0 && (
        <Banner
          tone="warning"
          title="The import would be refused"
          action={<ButtonLink href="/ledger/accounts">Accounts</ButtonLink>}
        >
          {faults.join(" ")}
        </Banner>
      )}
      {!obstacle && state === "draft" && (
        <Banner title="This is a draft">It changes until the month is closed. Do not import it.</Banner>
      )}
      {!obstacle && state === "unfixed" && (
        <Banner title="The first download by finance fixes this journal">
          Its rates and accounts then stay as they are, and so do those of the closed months before it.
        </Banner>
      )}
      {isOutdated && isLatest && (
        <Banner title="The accounts or the set-up have changed since this journal was fixed">
          It keeps what it had. Reissue it if the change should apply to this month too.
        </Banner>
      )}
    </>
  );
}
