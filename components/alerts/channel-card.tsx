"use client";

import type { ReactNode } from "react";
import { client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { StatusBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { Time } from "@/components/ui/time";

export type Channel = Outputs["channels"]["list"]["data"][number];

interface ChannelCardProps {
  title: string;
  description: string;
  channel: Channel | undefined;
  /** The dialog that sets the channel up or changes it. */
  children: ReactNode;
}

export function ChannelCard({ title, description, channel, children }: ChannelCardProps) {
  const isAdmin = useMe().can("admin");
  const test = useAction((kind: Channel["kind"]) => client.channels.test({ kind }));
  return (
    <div role="group" aria-label={title} className="card flex min-w-0 flex-col gap-3 p-4">
      <div className="flex-1">
        <div className="flex items-center gap-2">
          <h3 className="font-semibold">{title}</h3>
          {!channel && <StatusBadge status="not_set_up" />}
          {channel && <StatusBadge status={(channel.failingSince ?? channel.refusal) ? "retrying" : "active"} />}
        </div>
        <p className="mt-0.5 text-muted">{description}</p>
        {channel && <p className="mt-2 font-mono text-xs wrap-anywhere">{channel.target}</p>}
      </div>
      {channel?.failingSince && (
        <Banner tone="warning" title={`${plural(channel.waiting, "alert")} waiting`}>
          Failing since <Time value={channel.failingSince} format="minute" />: {channel.lastFailure}
        </Banner>
      )}
      {channel?.refusal && !channel.failingSince && (
        <Banner tone="warning" title="Some alerts are refused">
          {channel.refusal}
        </Banner>
      )}
      {channel && test.data && (
        <Banner
          role="status"
          tone={test.data.ok ? "success" : "danger"}
          title={test.data.ok ? "The test was sent" : "The test failed"}
        >
          {test.data.detail}
        </Banner>
      )}
      {isAdmin && (
        <div className="flex flex-wrap gap-2">
          {children}
          {channel && (
            <>
              <Button pending={test.isPending} onClick={() => test.mutate(channel.kind)}>
                Send a test
              </Button>
              <FormDialog
                title={`Stop alerts by ${title}`}
                description="Alerts that are still waiting for it will not be sent."
                trigger={<Button variant="ghost">Remove</Button>}
                danger
                submitLabel="Remove"
                onSubmit={() => client.channels.remove({ kind: channel.kind })}
                onSuccess={() => test.reset()}
              />
            </>
          )}
        </div>
      )}
    </div>
  );
}
