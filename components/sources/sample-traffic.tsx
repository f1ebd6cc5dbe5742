"use client";

import { FlaskConical } from "lucide-react";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import type { Source } from "@/components/lookups/use-providers";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";

export function SampleTrafficButton({ source: { slug, mode } }: { source: Source }) {
  const send = useAction(() => client.simulator.sendSamples({ slug }), {
    success: ({ sent }) => `Sent ${plural(sent, "signed request")} through intake`,
  });
  if (!useMe().can("triage") || mode !== "test") return null;
  return (
    <Button variant="primary" icon={FlaskConical} pending={send.isPending} onClick={() => send.mutate()}>
      Send sample traffic
    </Button>
  );
}
