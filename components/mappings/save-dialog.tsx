"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Mapping } from "@/db/formats/mapping/schema";

interface Draft {
  slug: string;
  mapping: Mapping;
}

function Impact({ slug, mapping }: Draft) {
  const query = useQuery(api.mappings.impact.queryOptions({ input: { slug, mapping }, gcTime: 0 }));
  return (
    <QueryBoundary query={query}>
      {({ checked, complete, otherIds, otherFacts, unread, refusal }) => {
        if (refusal) return <Banner tone="danger">{refusal}</Banner>;
        if (checked === 0) return <Banner>Nothing is booked from this source yet.</Banner>;
        const among = `${complete ? "the" : "the latest"} ${plural(checked, "booked notification")}`;
        if (otherIds + otherFacts + unread === 0)
          return <Banner tone="success">It changes nothing for {among}.</Banner>;
        return (
          <>
            <Banner tone="warning" title={`Of ${among}:`}>
              <ul className="list-inside list-disc">
                {otherIds > 0 && <li>{otherIds} would be booked under other ids, or taken back.</li>}
                {otherFacts > 0 && <li>{otherFacts} would say something else, such as another amount.</li>}
                {unread > 0 && <li>{unread} would be ignored or unreadable. What they booked stays.</li>}
              </ul>
            </Banner>
            {otherIds + otherFacts > 0 && (
              <Checkbox
                name="rebook"
                required={otherIds > 0}
                label={`Rebook ${plural(otherIds + otherFacts, "notification")} now`}
                hint={`The ledger posts the difference, and your endpoints are told.${complete ? "" : " Replay older ones from the inbox."}`}
              />
            )}
          </>
        );
      }}
    </QueryBoundary>
  );
}

export function SaveDialog({
  slug,
  mapping,
  basedOn,
  onSaved,
}: Draft & { basedOn: number; onSaved: (version: number) => void }) {
  return (
    <ActionDialog
      title={`Save as version ${basedOn + 1}`}
      trigger={<Button variant="primary">Save…</Button>}
      submitLabel="Save"
      preview={<Impact slug={slug} mapping={mapping} />}
      onSubmit={(form) =>
        client.mappings.save({ slug, mapping, basedOn, reason: form.text("reason"), rebook: form.checked("rebook") })
      }
      success={({ version, rebooked }) =>
        `Version ${version} is in use${rebooked > 0 ? `; ${plural(rebooked, "notification")} rebooked` : ""}`
      }
      onSuccess={({ version }) => onSaved(version)}
    />
  );
}
