"use client";

import { useQuery } from "@tanstack/react-query";
import { OctagonPause } from "lucide-react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";

const useStopped = () => useQuery(api.topUps.getStop.queryOptions({ input: {} })).data?.stopped;

export function StopDialog() {
  if (useStopped() !== false) return null;
  return (
    <ActionDialog
      title="Stop all top-ups"
      description="No card is charged until someone lifts the stop. Debits go on, and money that is on its way is still credited."
      trigger={<Button icon={OctagonPause}>Stop all top-ups</Button>}
      submitLabel="Stop"
      danger
      success="All top-ups are stopped"
      onSubmit={(form) => client.topUps.setStop({ stopped: true, reason: form.text("reason") })}
    />
  );
}

export function StopBanner() {
  const canLift = useMe().can("finance");
  if (!useStopped()) return null;
  const lift = (
    <ActionDialog
      title="Lift the stop"
      description="Every wallet that reached its floor meanwhile is topped up at once."
      trigger={<Button>Lift the stop</Button>}
      submitLabel="Lift"
      success="Top-ups go on"
      onSubmit={(form) => client.topUps.setStop({ stopped: false, reason: form.text("reason") })}
    />
  );
  return (
    <Banner tone="warning" title="All top-ups are stopped" action={canLift && lift}>
      No card is charged, so wallets may run out of money.
    </Banner>
  );
}
