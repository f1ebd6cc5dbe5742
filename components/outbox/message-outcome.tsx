"use client";

import Link from "next/link";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { MessageProgress, messageTone } from "./message-progress";
import type { MessageDetail } from "./types";

export function MessageOutcome({ message }: { message: MessageDetail }) {
  const { behind, lastFailure, heldBy, endpoint } = message;
  const toEndpoint = heldBy?.startsWith("endpoint") && heldBy !== "endpoint_removed" && (
    <ButtonLink href={`/endpoints/${endpoint.id}`}>Open the endpoint</ButtonLink>
  );
  return (
    <Banner tone={messageTone(message)} title={<MessageProgress message={message} />} action={toEndpoint}>
      {behind && (
        <p>
          It leaves as soon as{" "}
          <Link className="link" href={`/messages/${behind.id}`}>
            the earlier {behind.type}
          </Link>{" "}
          is delivered or given up.
        </p>
      )}
      {lastFailure && <p>Last failure: {lastFailure}</p>}
    </Banner>
  );
}
