"use client";

import { Archive, ArchiveRestore } from "lucide-react";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import type { Source } from "@/components/lookups/use-providers";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";

export function ArchivedBanner({ source: { slug, name, archivedAt } }: { source: Source }) {
  const isAdmin = useMe().can("admin");
  if (!archivedAt) return null;
  const unarchive = (
    <ActionDialog
      title={`Put ${name} back in use`}
      description="It returns to filters and alerts. Its daily pull catches up, and its days need reconciling before a month closes."
      trigger={<Button icon={ArchiveRestore}>Unarchive</Button>}
      submitLabel="Unarchive"
      success="Source is in use again"
      onSubmit={(form) => client.sources.unarchive({ slug, reason: form.text("reason") })}
    />
  );
  return (
    <Banner
      tone="neutral"
      title={
        <>
          Archived <Time value={archivedAt} />
        </>
      }
      action={isAdmin && unarchive}
    >
      Its books are kept. Whatever its provider still sends is booked, and its owner is told.
    </Banner>
  );
}

export function ArchiveSection({ source: { slug, name } }: { source: Source }) {
  return (
    <Section
      title="Archive"
      actions={
        <ActionDialog
          title={`Archive ${name}`}
          description="It leaves filters and alerts, is no longer pulled, and its unreconciled days no longer hold up a month. Its open exceptions about money stay open. You can unarchive it."
          trigger={
            <Button size="sm" icon={Archive}>
              Archive
            </Button>
          }
          submitLabel="Archive"
          success="Source archived"
          onSubmit={(form) => client.sources.archive({ slug, reason: form.text("reason") })}
        />
      }
    >
      <p className="card px-4 py-3">For an account that is closed, or was added by mistake. Its books are kept.</p>
    </Section>
  );
}
