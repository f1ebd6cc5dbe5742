"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, restUrl } from "@/components/api/client";
import { DownloadLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form/fields";
import { formatBytes } from "@/components/ui/format";
import { JsonViewer } from "@/components/ui/json-viewer";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { useTimeFormat } from "@/components/ui/time";
import type { Notification } from "./use-notification";

function ProviderAnswer({ id, receipt }: { id: string; receipt: string }) {
  const content = useQuery(api.notifications.content.queryOptions({ input: { id, receipt } }));
  return (
    <Section
      title="The provider's answer"
      description="What Quittance got when it called the provider about this notification."
      actions={
        content.data?.body != null && (
          <DownloadLink href={restUrl(`/notifications/${id}/body`, { receipt })}>
            Download the answer, {formatBytes(content.data.bytes)}
          </DownloadLink>
        )
      }
    >
      <QueryBoundary query={content}>{({ body }) => <JsonViewer label="Answer" text={body ?? ""} />}</QueryBoundary>
    </Section>
  );
}

export function NotificationContent({ notification: { id, timeline } }: { notification: Notification }) {
  const formatTime = useTimeFormat();
  const [receipt, setReceipt] = useState<string>();
  const content = useQuery(api.notifications.content.queryOptions({ input: { id, receipt } }));
  const answer = timeline.find((step) => step.step === "call" && step.hasAnswer);
  const conflicts = timeline.flatMap((step) =>
    step.step === "receipt" && step.kind === "conflict"
      ? [{ value: step.id, label: `Other content, ${formatTime(step.at)}` }]
      : [],
  );
  return (
    <>
      <Section
        title="As received"
        description="Signatures and secrets are masked here. The download has the exact bytes."
        actions={
          <>
            {conflicts.length > 0 && (
              <Select
                aria-label="Receipt"
                placeholder="First receipt"
                options={conflicts}
                onChange={(event) => setReceipt(event.target.value || undefined)}
              />
            )}
            {content.data?.body != null && (
              <DownloadLink href={restUrl(`/notifications/${id}/body`, { receipt })}>
                Download {formatBytes(content.data.bytes)}
              </DownloadLink>
            )}
          </>
        }
      >
        <QueryBoundary query={content}>
          {({ body, headers }) => (
            <>
              {body === null ? (
                <p className="card px-4 py-3 text-muted">The body has expired or was erased. What it booked is kept.</p>
              ) : (
                <JsonViewer label="Body" text={body} />
              )}
              {Object.keys(headers).length > 0 && (
                <JsonViewer
                  label="Headers"
                  text={Object.entries(headers)
                    .map(([name, value]) => `${name}: ${value}`)
                    .join("\n")}
                />
              )}
            </>
          )}
        </QueryBoundary>
      </Section>
      {answer?.step === "call" && <ProviderAnswer id={id} receipt={answer.id} />}
    </>
  );
}
