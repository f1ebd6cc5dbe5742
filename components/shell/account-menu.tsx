"use client";

import { LogOut, Settings, UserRound } from "lucide-react";
import { useRouter } from "next/navigation";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { signOut } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { Menu } from "@/components/ui/menu";
import { mayDiscard } from "@/components/ui/unsaved";

export function AccountMenu() {
  const me = useMe();
  const router = useRouter();
  const leave = useAction(signOut);
  return (
    <Menu
      trigger={
        <Button variant="ghost" icon={UserRound} title={`${me.email} (${me.role})`}>
          <span className="max-w-40 truncate max-sm:sr-only">{me.name}</span>
        </Button>
      }
      items={[
        { label: "Settings", icon: Settings, onSelect: () => mayDiscard() && router.push("/settings") },
        { label: "Sign out", icon: LogOut, onSelect: () => leave.mutate() },
      ]}
    />
  );
}
