"use client";

import { useQuery } from "@tanstack/react-query";
import { usePathname } from "next/navigation";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { Time } from "@/components/ui/time";

const SETTINGS_PAGE = "/settings/alerts";

/** Warns on every page of faults that no alert may report: a stopped worker, and alerts that cannot be sent. */
export function Banners() {
  const status = useQuery(api.alerts.status.queryOptions()).data;
  const isAdmin = useMe().can("admin");
  const onSettings = usePathname() === SETTINGS_PAGE;
  if (!status) return null;
  const { worker, channels } = status;
  const toSettings = (label: string) =>
    isAdmin &&
    !onSettings && (
      <ButtonLink size="sm" href={SETTINGS_PAGE}>
        {label}
      </ButtonLink>
    );
  return (
    <>
      {worker.stoppedSince && (
        <Banner tone="danger" role="alert" title="No worker is running">
          Notifications are stored, but none has been booked or sent to your app since{" "}
          <Time value={worker.stoppedSince} format="minute" />. Start <code>quittance worker</code> on the server.
        </Banner>
      )}
      {channels.length === 0 && (
        <Banner tone="neutral" action={toSettings("Set up alerts")}>
          No alert channel is set up, so nobody is told when something goes wrong.{!isAdmin && " Ask an admin for one."}
        </Banner>
      )}
      {channels.map(
        ({ kind, failingSince }) =>
          failingSince && (
            <Banner key={kind} tone="warning" action={toSettings("See why")}>
              Alerts by {kind === "slack" ? "Slack" : kind} have failed since{" "}
              <Time value={failingSince} format="minute" />. They are being retried.
            </Banner>
          ),
      )}
    </>
  );
}
