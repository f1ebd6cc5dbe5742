"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs } from "@/components/api/client";
import { UserPicker } from "@/components/lookups/user-picker";
import { Banner } from "@/components/ui/banner";
import type { DialogProps } from "@/components/ui/dialog";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { Progress } from "@/components/ui/progress";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Tone } from "@/components/ui/tone";
import { noteOf } from "./outcome";
import { OutcomeBanner } from "./outcome-banner";
import { useNotification } from "./use-notification";

type Preview = NonNullable<Outputs["notifications"]["replay"]["preview"]>;

export function ReplayDialog({
  id,
  ...dialog
}: { id: string } & Pick<DialogProps, "trigger" | "open" | "onOpenChange">) {
  return (
    <ActionDialog
      {...dialog}
      title="Replay this notification"
      description="It is processed again under the same identity, so nothing can be booked twice."
      submitLabel="Replay"
      preview={<ReplayPreview id={id} />}
      onSubmit={(form) =>
        client.notifications.replay({ id, reason: form.text("reason"), ownerId: form.text("ownerId") })
      }
      result={() => <ReplayResult id={id} />}
    >
      <UserPicker hint="If the replay fails, the exception is theirs." />
    </ActionDialog>
  );
}

function describePreview({ outcome, transfers }: Preview): { tone: Tone; title: string } {
  if (transfers.length > 0) return { tone: "warning", title: "This will move money." };
  if (outcome === "invalid") return { tone: "danger", title: "It will fail again, and nothing will move." };
  if (outcome === "ignored") return { tone: "neutral", title: "It will be ignored, and nothing will move." };
  if (outcome === "waiting")
    return {
      tone: "info",
      title: "It will wait for its payment, or for the provider's answer. Nothing will move yet.",
    };
  if (outcome === "applied") return { tone: "info", title: "Its payment will be updated, but no money will move." };
  return { tone: "success", title: "Already processed, nothing will move." };
}

function ReplayPreview({ id }: { id: string }) {
  const query = useQuery(api.notifications.replay.queryOptions({ input: { id, preview: true }, gcTime: 0 }));
  return (
    <QueryBoundary query={query} rows={1}>
      {({ preview }) =>
        preview && (
          <>
            <Banner {...describePreview(preview)}>{noteOf(preview)}</Banner>
            {preview.transfers.length > 0 && <LedgerEffect transfers={preview.transfers} />}
          </>
        )
      }
    </QueryBoundary>
  );
}

function ReplayResult({ id }: { id: string }) {
  const query = useNotification(id);
  return (
    <QueryBoundary query={query} rows={1}>
      {(notification) =>
        // The cached notification dates from before the replay, so wait for a fresh one.
        !query.isFetchedAfterMount || notification.state === "queued" ? (
          <Progress label="Queued. It goes on if you close this." />
        ) : (
          <OutcomeBanner notification={notification} />
        )
      }
    </QueryBoundary>
  );
}
