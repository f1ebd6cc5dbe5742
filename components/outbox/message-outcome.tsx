"use client";

import Link from "next/link";
import { statusTone } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { MessageProgress } from "./message-progress";
import type { MessageDetail } from "./types";

export function MessageOutcome({ message }: { message: MessageDetail }) {
  const { state, behind, lastFailure, heldBy, endpoint } = message;
  const toEndpoint = heldBy?.startsWith("endpoint") && heldBy !== "endpoint_removed" && (
    <ButtonLink href={`/endpoints/${endpoint.id}`}>Open the endpoint</ButtonLink>
  );
  return (
    <Banner tone={statusTone(state)} title={<MessageProgress message={message} />} action={toEndpoint}>
      {behind && (
        <p>
          It leaves as soon as{" "}
          <Link className="link" href={`/messages/${behind.id}`}>
            the earlier {behind.type}
          </Link>{" "}
          is delivered or given up.
        </p>
      )}
      {lastFailure && (
        <p>
          {state === "delivered" ? "A later replay failed" : "Last failure"}: {lastFailure}
        </p>
      )}
    </Banner>
  );
}
