"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount, formatDuration, plural } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Stat, Stats } from "@/components/ui/stat";
import { Time, useNow } from "@/components/ui/time";

const REFRESH_MS = 10_000;

type Health = Outputs["rejections"]["health"];

/** A source's rejections, repeats and delay, with what to do about them. */
export function IntakeHealth({ source }: { source: string }) {
  const query = useQuery(api.rejections.health.queryOptions({ input: { slug: source }, refetchInterval: REFRESH_MS }));
  return (
    <QueryBoundary query={query}>
      {(health) => (
        <div className="flex flex-col gap-3">
          {health.rejections.kept > 0 && <Rejected {...health} />}
          {(health.repeating || health.late) && (
            <Banner tone="warning" title="Acknowledgements may not be getting through">
              {health.provider} is sending notifications {health.repeating ? "again" : "late"}. Nothing is booked twice,
              but check the proxy in front of Quittance for timeouts and rewritten replies.
            </Banner>
          )}
          <Figures {...health} />
        </div>
      )}
    </QueryBoundary>
  );
}

function Figures({ source, lastVerifiedAt, rejections, repeated, repeating, delay, late }: Health) {
  return (
    <Stats>
      <Stat label="Last verified request" value={lastVerifiedAt ? <Time value={lastVerifiedAt} /> : "None yet"} />
      <Stat
        label="Rejected in the last day"
        value={formatCount(rejections.lastDay)}
        hint={`${formatCount(rejections.kept)} kept, of at most ${formatCount(rejections.cap)}${rejections.droppedLastDay > 0 ? `; ${formatCount(rejections.droppedLastDay)} dropped` : ""}`}
        href={`/rejections?source=${source}`}
      />
      <Stat
        label="Sent again in the last hour"
        value={formatCount(repeated)}
        hint="Though acknowledged"
        tone={repeating ? "warning" : undefined}
      />
      <Stat
        label="Usual delay in the last hour"
        value={delay ? formatDuration(delay.medianMs) : "—"}
        hint={delay && `At most ${formatDuration(delay.longestMs)}`}
        tone={late ? "warning" : undefined}
      />
    </Stats>
  );
}

function Rejected({ source, provider, rejections, rejecting }: Health) {
  const { can } = useMe();
  const now = useNow();
  const { kept, lastCause, givesUpAt, givenUp, lastDay } = rejections;
  const isPast = !rejecting && lastDay === 0 && !givesUpAt && givenUp === 0;
  return (
    <Banner
      tone={rejecting ? "danger" : isPast ? "neutral" : "warning"}
      title={`${plural(kept, "request")} failed verification${isPast ? ", none in the last day" : ""}`}
      action={
        <>
          {can("admin") && !isPast && (
            <ButtonLink href={`/sources/${source}?tab=connection`}>Mend the secret</ButtonLink>
          )}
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

function ReadmitDialog({ source }: { source: string }) {
  return (
    <ActionDialog
      title="Admit rejected requests"
      description="Each is verified again with the source's present secret, as of its arrival. Forgeries stay out."
      trigger={<Button variant="primary">Verify again</Button>}
      preview={<ReadmitPreview source={source} />}
      submitLabel="Admit"
      success={({ admitted }: { admitted: number }) => `${plural(admitted, "request")} admitted`}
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
      {({ admitted, stillRejected }) => (
        <Banner role="status" tone={admitted > 0 ? "success" : "warning"}>
          {admitted > 0
            ? `${formatCount(admitted)} of ${formatCount(admitted + stillRejected)} now verify, and would go into the inbox.`
            : "None verifies with the present secret. An admin can change it on the source's page."}
        </Banner>
      )}
    </QueryBoundary>
  );
}
