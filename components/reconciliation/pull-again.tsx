"use client";

import { RotateCw } from "lucide-react";
import { client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import { Button } from "@/components/ui/button";

export function PullAgain({ id, children }: { id: string; children: string }) {
  const retry = useAction(() => client.reconciliations.retry({ id }));
  return (
    <Button icon={RotateCw} pending={retry.isPending} onClick={() => retry.mutate()}>
      {children}
    </Button>
  );
}
