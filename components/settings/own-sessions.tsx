"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";

const METHODS = { password: "Password", passkey: "Passkey", sso: "Single sign-on" };

// Each browser also names those that it descends from, so the order matters.
const BROWSERS = { "Edg/": "Edge", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari" };
const SYSTEMS = {
  Android: "Android",
  iPhone: "iPhone",
  iPad: "iPad",
  Windows: "Windows",
  Mac: "macOS",
  Linux: "Linux",
};

function describeBrowser(userAgent: string | null): string {
  const find = (names: Record<string, string>) =>
    Object.entries(names).find(([mark]) => userAgent?.includes(mark))?.[1];
  return [find(BROWSERS) ?? "Unknown browser", find(SYSTEMS)].filter(Boolean).join(" on ");
}

export function OwnSessions() {
  const query = useQuery(api.account.sessions.queryOptions({ input: {} }));
  const end = useAction((id: string) => client.account.endSession({ id }), { success: "The session has ended" });
  const endOthers = useAction(() => client.account.endOtherSessions({}), { success: "Your other sessions have ended" });
  const hasOthers = query.data?.sessions.some(({ isCurrent }) => !isCurrent);
  return (
    <Section
      title="Your sessions"
      actions={
        hasOthers && (
          <Button size="sm" onClick={() => endOthers.mutate()}>
            End all others
          </Button>
        )
      }
    >
      <QueryBoundary query={query}>
        {({ sessions }) => (
          <Table
            label="Your sessions"
            rows={sessions}
            columns={[
              {
                header: "Browser",
                cell: ({ userAgent, address, method }) => (
                  <div className="wrap-anywhere" title={userAgent ?? undefined}>
                    <div className="font-medium">{describeBrowser(userAgent)}</div>
                    <div className="text-xs text-muted">
                      {METHODS[method]}
                      {address && `, from ${address}`}
                    </div>
                  </div>
                ),
              },
              { header: "Signed in", cell: ({ signedInAt }) => <Time value={signedInAt} format="minute" /> },
              { header: "Ends", hideBelow: "sm", cell: ({ expiresAt }) => <Time value={expiresAt} format="minute" /> },
              {
                header: "",
                align: "right",
                cell: ({ id, isCurrent }) =>
                  isCurrent ? (
                    <Badge>This one</Badge>
                  ) : (
                    <Button size="sm" onClick={() => end.mutate(id)}>
                      End
                    </Button>
                  ),
              },
            ]}
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
