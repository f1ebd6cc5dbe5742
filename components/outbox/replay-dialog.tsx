"use client";

import { RotateCw } from "lucide-react";
import Link from "next/link";
import { client } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import type { MessageDetail } from "./types";

function Warnings({ message: { state, supersededBy, heldBy } }: { message: MessageDetail }) {
  return (
    <>
      {supersededBy && (
        <Banner tone="warning" title="A later message has replaced this one">
          Your app was already sent{" "}
          <Link className="link" href={`/messages/${supersededBy.id}`}>
            {supersededBy.type}
          </Link>{" "}
          about the same record. Unless it compares revisions, this one may undo that.
        </Banner>
      )}
      {state === "delivered" && (
        <Banner>Your app has acknowledged this message. It may ignore an id that it knows.</Banner>
      )}
      {(heldBy === "endpoint_paused" || heldBy === "outbox_paused") && (
        <Banner>It waits until sending is resumed.</Banner>
      )}
    </>
  );
}

export function ReplayDialog({ message }: { message: MessageDetail }) {
  return (
    <ActionDialog
      title={`Replay ${message.type}`}
      description={`Sends it to ${message.endpoint.name} now, under the same id. If it ends undelivered, the exception is yours.`}
      trigger={
        <Button variant={message.state === "undelivered" ? "primary" : "secondary"} icon={RotateCw} shortcut="r">
          Replay
        </Button>
      }
      submitLabel="Replay"
      success="Sending it again"
      preview={<Warnings message={message} />}
      onSubmit={(form) => client.messages.replay({ id: message.id, reason: form.text("reason") })}
    />
  );
}
