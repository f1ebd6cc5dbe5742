"use client";

import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { useOutbox } from "./use-endpoints";

export function OutboxPaused() {
  const isAdmin = useMe().can("admin");
  if (!useOutbox().data?.paused) return null;
  const resume = (
    <ActionDialog
      title="Resume the outbox"
      description="Waiting messages leave at once, oldest first. After a restore, your app may already have had some of them."
      trigger={<Button>Resume the outbox</Button>}
      submitLabel="Resume"
      success="The outbox is sending again"
      onSubmit={(form) => client.outbox.update({ paused: false, reason: form.text("reason") })}
    />
  );
  return (
    <Banner tone="warning" title="The whole outbox is paused" action={isAdmin && resume}>
      No endpoint is sent anything, and messages wait. A restore from a backup leaves it so, until an admin resumes it.
    </Banner>
  );
}
