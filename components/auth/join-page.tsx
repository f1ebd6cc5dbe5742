"use client";

import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Loading } from "@/components/ui/query-boundary";
import type { LinkDescription } from "@/lib/oversight/people/join";
import { AuthCard } from "./auth-card";
import { JoinForm } from "./join-form";
import { callAuth } from "./session";

function onHashChange(listener: () => void) {
  window.addEventListener("hashchange", listener);
  return () => window.removeEventListener("hashchange", listener);
}

export function JoinPage() {
  const token = useSyncExternalStore(
    onHashChange,
    () => window.location.hash.slice(1),
    () => undefined,
  );
  const link = useQuery({
    queryKey: ["link", token],
    queryFn: () => callAuth<LinkDescription>("link", { token }),
    enabled: token !== undefined,
    retry: false,
    staleTime: "static",
  });
  if (link.data && token) return <JoinForm token={token} link={link.data} />;
  if (!link.error) return <Loading />;
  return (
    <AuthCard title="This link does not work" lead={link.error.message}>
      <p>If you have chosen a password already, sign in. Otherwise ask an admin for a new link.</p>
      <ButtonLink href="/sign-in" variant="primary" className="self-start">
        Go to sign-in
      </ButtonLink>
    </AuthCard>
  );
}
