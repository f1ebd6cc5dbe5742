"use client";

import { Send } from "lucide-react";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { formatCapped } from "./health";
import { describeReply, ReplyBody } from "./reply";
import type { Endpoint, Reply } from "./types";

function Verdict({ reply, onAcceptAny }: { reply: Reply; onAcceptAny: () => void }) {
  const isAdmin = useMe().can("admin");
  if (reply.failure === null) return <Banner role="status" tone="success" title="Acknowledged" />;
  if (reply.status === null || reply.status >= 300) {
    return (
      <Banner role="status" tone="danger" title="Not acknowledged">
        {reply.failure}
      </Banner>
    );
  }
  return (
    <Banner
      role="status"
      tone="warning"
      title="A 2xx that does not acknowledge"
      action={isAdmin && <Button onClick={onAcceptAny}>Accept any 2xx</Button>}
    >
      {reply.failure} If this is your app’s own answer, and not a sign-in page or a proxy’s, the endpoint can accept it.
    </Banner>
  );
}

export function EndpointTest({ endpoint: { id, format, health } }: { endpoint: Endpoint }) {
  const test = useAction(() => client.endpoints.test({ id }));
  const acceptAny = useAction(() => client.endpoints.update({ id, ack: "any_2xx" }), {
    success: "Any 2xx now acknowledges",
    onSuccess: () => test.mutate(),
  });
  const reply = test.data;
  const waiting = health.queued + health.retrying;
  return (
    <Section
      title="Test"
      description={`Sends one signed ${format === "provider" ? "quittance.test notification" : "endpoint.test message"}, which is not retried.`}
      actions={
        <Button icon={Send} pending={test.isPending} onClick={() => test.mutate()}>
          Send a test
        </Button>
      }
    >
      {health.failingSince && waiting > 0 && (
        <Banner tone={health.undelivered > 0 ? "warning" : undefined}>
          If the test is acknowledged, the waiting messages ({formatCapped(waiting)}) start to leave at once.
          {health.undelivered > 0 &&
            ` They go ahead of the undelivered ones (${formatCapped(health.undelivered)}). To keep the order, choose Recover instead.`}
        </Banner>
      )}
      {reply && (
        <>
          <Verdict reply={reply} onAcceptAny={() => acceptAny.mutate()} />
          <p className="text-muted">
            {describeReply(reply)}
            {reply.reply === "" && " · no body"}
          </p>
          {reply.reply && <ReplyBody text={reply.reply} />}
        </>
      )}
    </Section>
  );
}
