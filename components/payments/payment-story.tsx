"use client";

import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, Send } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Badge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Timeline, type TimelineEntry } from "@/components/ui/timeline";
import { ProviderLink } from "./provider-link";
import { hasEvidence, StoryEvidence, type StoryLine } from "./story-evidence";

const PAGE_NAMES: Record<string, string> = {
  approvals: "proposal",
  bank: "payout",
  payments: "other payment",
  rejections: "rejections",
};

function linkText(page: string): string {
  const [, section = ""] = page.split(/[/?]/);
  return `Open the ${PAGE_NAMES[section] ?? section.slice(0, -1)}`;
}

function SendDialog({ paymentId, unsent }: { paymentId: string; unsent: NonNullable<StoryLine["unsent"]> }) {
  const { endpoint, endpointId, type, subjectId } = unsent;
  return (
    <ActionDialog
      title={`Send ${type}`}
      description={`${endpoint} gets it now, with the figures as they stand. If your app has learned of this in another way, check that it will not act twice.`}
      trigger={
        <Button size="sm" icon={Send}>
          Send it
        </Button>
      }
      submitLabel="Send it"
      success="The message is on its way"
      onSubmit={(form) =>
        client.payments.send({ id: paymentId, endpointId, type, subjectId, reason: form.text("reason") })
      }
    />
  );
}

function LineDetail({ paymentId, line }: { paymentId: string; line: StoryLine }) {
  const [isOpen, setOpen] = useState(false);
  const canSend = useMe().can("triage");
  const { text, detail, page, providerUrl, unsent } = line;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      {detail && <p className="whitespace-pre-line">{detail}</p>}
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 pt-0.5 text-xs">
        {unsent && canSend && <SendDialog paymentId={paymentId} unsent={unsent} />}
        {hasEvidence(line) && (
          <button
            type="button"
            aria-expanded={isOpen}
            aria-label={`Evidence: ${text}`}
            className="-ml-1 inline-flex h-6 items-center hover:text-ink"
            onClick={() => setOpen(!isOpen)}
          >
            <Chevron className="size-3.5" />
            Evidence
          </button>
        )}
        {page && (
          <Link href={page} prefetch={false} className="link inline-flex h-6 items-center">
            {linkText(page)}
          </Link>
        )}
        {providerUrl && <ProviderLink href={providerUrl} />}
      </div>
      {isOpen && <StoryEvidence line={line} />}
    </>
  );
}

const entryOf = (paymentId: string, line: StoryLine): TimelineEntry => ({
  at: line.at,
  tone: line.tone,
  title: (
    <>
      {line.text} {line.unverified && <Badge tone="warning">Unverified</Badge>}
    </>
  ),
  // Keyed, so that a line which moves up or down does not leave its evidence open under another.
  detail: <LineDetail key={line.text} paymentId={paymentId} line={line} />,
});

export function PaymentStory({ paymentId }: { paymentId: string }) {
  const query = useQuery(api.payments.story.queryOptions({ input: { id: paymentId } }));
  return (
    <Section title="What happened">
      <QueryBoundary query={query}>
        {({ summary, lines, linesLeftOut }) => (
          <>
            <Banner tone={summary.tone} title={summary.text} />
            <div className="card p-4">
              <Timeline label="Story" entries={lines.map((line) => entryOf(paymentId, line))} />
            </div>
            {linesLeftOut > 0 && (
              <p className="text-muted">
                {plural(linesLeftOut, "line in the middle is", "lines in the middle are")} left out.
              </p>
            )}
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}
