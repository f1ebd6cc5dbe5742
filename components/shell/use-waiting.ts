"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import type { Me } from "@/components/api/me";
import { may } from "@/lib/kernel/access";

/** How much waits for this person, by the address of its page. */
export function useWaiting(me: Me | undefined): Record<string, number | undefined> {
  const exceptions = useQuery(api.exceptionGroups.counts.queryOptions({ input: {}, enabled: me !== undefined }));
  const proposals = useQuery(
    api.approvals.list.queryOptions({
      input: { status: "pending", limit: 200 },
      enabled: me !== undefined && may(me.role, "finance"),
    }),
  );
  return {
    "/exceptions": exceptions.data?.mine,
    "/approvals": proposals.data?.data.filter(({ proposedBy }) => proposedBy.id !== me?.id).length,
  };
}
