"use client";

import { useQuery } from "@tanstack/react-query";
import { RotateCcw } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState, type ReactElement } from "react";
import { api, client, type Inputs, type Outputs } from "@/components/api/client";
import { UserPicker } from "@/components/lookups/user-picker";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { TextArea } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { formatCount, plural } from "@/components/ui/format";
import { LedgerEffect } from "@/components/ui/ledger-effect";
import { Progress } from "@/components/ui/progress";
import { ResultBadges } from "./result-badges";

/** `{ ids }`, `{ filter }` or `{ exceptions }`. */
type Choice = Inputs["replays"]["preview"];

export function BulkReplayDialog({ choice, trigger }: { choice: Choice; trigger?: ReactElement }) {
  return (
    <Dialog
      title="Replay in the background"
      description="Each is processed again under its own identity, so nothing is booked twice."
      trigger={
        trigger ?? (
          <Button variant="primary" icon={RotateCcw} shortcut="r">
            Replay
          </Button>
        )
      }
    >
      <BulkReplayForm choice={choice} />
    </Dialog>
  );
}

function BulkReplayForm(props: { choice: Choice }) {
  const router = useRouter();
  // The list behind the dialog goes on changing; what is previewed must not.
  const [choice] = useState(props.choice);
  const { data: preview, error } = useQuery(
    api.replays.preview.queryOptions({ input: choice, gcTime: 0, staleTime: "static", retry: false }),
  );
  return (
    <Form
      submitLabel={preview ? `Replay ${formatCount(preview.count)}` : "Replay"}
      disabled={!preview?.count}
      onSubmit={(form) =>
        client.replays.start({
          ...choice,
          asOf: preview?.asOf,
          reason: form.text("reason"),
          ownerId: form.text("ownerId"),
        })
      }
      onSuccess={({ id }) => router.push(`/replays/${id}`)}
    >
      <div role="status" className="flex flex-col gap-3">
        {preview ? (
          <Preview {...preview} />
        ) : error ? (
          <Banner tone="danger">{error.message}</Banner>
        ) : (
          <Progress label="Working out what it would do" />
        )}
      </div>
      <TextArea
        name="reason"
        label="Reason"
        hint="Kept with each notification, and in the audit log."
        rows={2}
        required
        autoFocus
      />
      <UserPicker hint="Gets the exceptions of those that fail." />
    </Form>
  );
}

function Preview({ count, rehearsed, unbookedLeft, outcomes, effect }: Outputs["replays"]["preview"]) {
  if (count === 0) return <Banner>There is no notification here to replay.</Banner>;
  const moved = (mode: string) => effect.filter((line) => line.mode === mode);
  return (
    <>
      <div>
        <p className="mb-1 font-medium">
          {rehearsed < count && `${formatCount(rehearsed)} of `}
          {plural(count, "notification")} would come out as
        </p>
        <ResultBadges counts={outcomes} />
      </div>
      {rehearsed < count && (
        <Banner tone={unbookedLeft > 0 ? "warning" : "info"}>
          {unbookedLeft > 0
            ? `${formatCount(unbookedLeft)} of the others are not booked yet, and may move more money. To preview them, replay in parts.`
            : "The others have been processed already. They move money only if their source's settings or mapping have changed since."}
        </Banner>
      )}
      {(moved("live").length > 0 || effect.length === 0) && <LedgerEffect transfers={moved("live")} />}
      {moved("test").length > 0 && (
        <>
          <p className="font-medium">In test money</p>
          <LedgerEffect transfers={moved("test")} />
        </>
      )}
    </>
  );
}
