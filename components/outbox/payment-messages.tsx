"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { MessageProgress } from "./message-progress";
import type { Message } from "./types";

function verdict(messages: Message[]): string {
  const count = (...states: Message["state"][]) => messages.filter(({ state }) => states.includes(state)).length;
  const undelivered = count("undelivered");
  const waiting = count("queued", "retrying");
  if (undelivered > 0)
    return `Your app has not been told everything: ${plural(undelivered, "message is", "messages are")} undelivered.`;
  if (waiting > 0)
    return `Your app has not been told everything yet: ${plural(waiting, "message is", "messages are")} waiting.`;
  return "Your app has been told.";
}

function Told({ messages }: { messages: Message[] }) {
  if (messages.length === 0) {
    return (
      <p className="text-muted">
        Your app has not been told: nothing about this payment was meant for an{" "}
        <Link className="link" href="/endpoints">
          endpoint
        </Link>
        .
      </p>
    );
  }
  return (
    <>
      <p className="font-medium">{verdict(messages)}</p>
      <ul className="flex flex-col gap-2.5">
        {messages.toReversed().map((message) => (
          <li key={message.id}>
            <div className="flex items-center justify-between gap-3">
              <Link className="link" href={`/messages/${message.id}`}>
                {message.type}
              </Link>
              <StatusBadge status={message.state} />
            </div>
            <p className="text-xs text-muted wrap-anywhere">
              {message.endpoint.name} · <MessageProgress message={message} />
            </p>
          </li>
        ))}
      </ul>
    </>
  );
}

/** Whether the user's own app has heard about a payment. */
export function PaymentMessages({ paymentId }: { paymentId: string }) {
  const query = useQuery(api.messages.list.queryOptions({ input: { q: paymentId, limit: 200 } }));
  return (
    <Section title="Your app" card>
      <QueryBoundary query={query}>{({ data }) => <Told messages={data} />}</QueryBoundary>
    </Section>
  );
}
