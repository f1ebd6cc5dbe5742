"use client";

import { useQuery } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { StatusBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";

export function Backfills({ endpointId: id }: { endpointId: string }) {
  const { can } = useMe();
  const backfills = useQuery(api.endpoints.backfills.queryOptions({ input: { id } })).data?.data ?? [];
  const stop = useAction(() => client.endpoints.stopBackfills({ id }), {
    success: "Stopped. What is already written still leaves.",
  });
  if (backfills.length === 0) return null;
  const mayStop = can("triage") && backfills.some(({ status }) => status === "running");
  return (
    <Section
      title="Backfills"
      card
      actions={
        mayStop && (
          <Button icon={Square} pending={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )
      }
    >
      <ul className="flex flex-col gap-2.5">
        {backfills.map((backfill) => (
          <li key={backfill.id}>
            <div className="flex items-center justify-between gap-3">
              <span>
                Since <Time value={backfill.from} format="exact" />: {plural(backfill.written, "message")}
                {backfill.expired > 0 && `, and ${plural(backfill.expired, "notification")} no longer kept`}
              </span>
              <StatusBadge status={backfill.status} />
            </div>
            <p className="text-xs text-muted wrap-anywhere">
              {backfill.by.name} · <Time value={backfill.requestedAt} /> · {backfill.reason}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
