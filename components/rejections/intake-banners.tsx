"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useSourceName } from "@/components/lookups/source-name";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount, formatDuration, plural } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { useNow } from "@/components/ui/time";
import { hasBanner, needsMending, type Health } from "./health";

/** What a person should do about a source's intake. Rejections that are over and lost nothing get no banner. */
export function IntakeBanners({ health }: { health: Health }) {
  const name = useSourceName()(health.source);
  return (
    <>
      {hasBanner(health) && <Rejected health={health} name={name} />}
      {(health.repeating || health.late) && (
        <Banner tone="warning" title={`Acknowledgements to ${name} may not be arriving`}>
          {health.provider} is sending notifications {health.repeating ? "again" : "late"}. Nothing is booked twice, but
          check the proxy in front of Quittance for timeouts and rewritten replies.
        </Banner>
      )}
    </>
  );
}

function Rejected({ health, name }: { health: Health; name: string }) {
  const { source, provider, rejections, rejecting } = health;
  const { can } = useMe();
  const now = useNow();
  const { kept, lastCause, givesUpAt, givenUp } = rejections;
  const isPast = !needsMending(health);
  return (
    <Banner
      tone={rejecting ? "danger" : isPast ? "neutral" : "warning"}
      title={`${plural(kept, isPast ? "earlier request" : "request")} to ${name} failed verification`}
      action={
        <>
          {can("admin") && !isPast && (
            <ButtonLink href={`/sources/${source}?tab=connection`}>Check the secret</ButtonLink>
          )}
          {can("triage") && <DismissDialog source={source} />}
          {can("triage") && <ReadmitDialog source={source} />}
        </>
      }
    >
      <p>{lastCause}</p>
      {givesUpAt && (
        <p>
          {provider} gives up on the oldest in <strong>{formatDuration(givesUpAt.getTime() - now)}</strong>, at the
          latest.
        </p>
      )}
      {givenUp > 0 && (
        <p>
          {provider} no longer retries {formatCount(givenUp)} of them. If they are genuine, admit them.
        </p>
      )}
    </Banner>
  );
}

function DismissDialog({ source }: { source: string }) {
  return (
    <ActionDialog
      title="Dismiss this warning"
      description="For requests that did not come from the provider. They stay in the list, and the warning returns with the next one. If one claims a payment, its exception stays open."
      trigger={<Button>Dismiss</Button>}
      submitLabel="Dismiss"
      success="Dismissed"
      onSubmit={(form) => client.rejections.dismiss({ slug: source, reason: form.text("reason") })}
    />
  );
}

export function ReadmitDialog({ source, small }: { source: string; small?: boolean }) {
  return (
    <ActionDialog
      title="Admit rejected requests"
      description="Each is verified again with the source's present secret, as of its arrival. Those that still fail stay rejected."
      trigger={small ? <Button size="sm">Verify again</Button> : <Button variant="primary">Verify again</Button>}
      preview={<ReadmitPreview source={source} />}
      submitLabel="Admit"
      success={({ admitted, held }: { admitted: number; held: number }) =>
        `${plural(admitted, "request")} admitted${held > 0 ? `, and ${formatCount(held)} to be asked about` : ""}`
      }
      onSubmit={(form) => client.rejections.readmit({ slug: source, reason: form.text("reason") })}
    />
  );
}

function ReadmitPreview({ source }: { source: string }) {
  const query = useQuery(
    api.rejections.readmit.queryOptions({ input: { slug: source, preview: true }, gcTime: 0, staleTime: "static" }),
  );
  return (
    <QueryBoundary query={query}>
      {({ admitted, held, stillRejected }) => (
        <Banner role="status" tone={admitted + held > 0 ? "success" : "warning"}>
          {admitted > 0 &&
            `${formatCount(admitted)} of ${formatCount(admitted + held + stillRejected)} now verify, and would go into the inbox. `}
          {held > 0 && `The provider would be asked again about ${plural(held, "request")}.`}
          {admitted + held === 0 &&
            "None verifies with the present secret. An admin can change it on the source's page."}
        </Banner>
      )}
    </QueryBoundary>
  );
}
