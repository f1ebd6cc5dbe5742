"use client";

import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Loading, QueryBoundary } from "@/components/ui/query-boundary";
import type { LinkDescription } from "@/lib/oversight/people/join";
import { AuthCard } from "./auth-card";
import { JoinForm } from "./join-form";
import { callAuth } from "./session";
import { useWaysIn } from "./ways-in";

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
  const ways = useWaysIn();
  const described = link.data;
  if (described && token)
    return (
      <QueryBoundary query={ways}>{(data) => <JoinForm token={token} link={described} ways={data} />}</QueryBoundary>
    );
  if (!link.error) return <Loading />;
  return (
    <AuthCard title="This link does not work" lead={link.error.message}>
      <p>If you have joined already, sign in. Otherwise ask an admin for a new link.</p>
      <ButtonLink href="/sign-in" variant="primary" className="self-start">
        Go to sign-in
      </ButtonLink>
    </AuthCard>
  );
}
