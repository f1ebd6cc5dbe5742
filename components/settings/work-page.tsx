"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useState } from "react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { AbsenceDialog, describeAbsence } from "./absence-dialog";
import type { Person } from "./person-dialogs";

export function WorkPage() {
  const me = useMe();
  const people = useQuery(api.people.list.queryOptions({ input: {} }));
  return (
    <div className="flex max-w-3xl flex-col gap-7">
      {me.can("triage") && (
        <Section title="Time away" description="While you are away, a stand-in gets your new work and alerts." card>
          <QueryBoundary query={people}>{({ data }) => <TimeAway people={data} />}</QueryBoundary>
        </Section>
      )}
      <Digest />
    </div>
  );
}

function TimeAway({ people }: { people: Person[] }) {
  const me = useMe();
  const [opened, setOpened] = useState<Person>();
  const end = useAction(() => client.absences.end({ id: me.id }), { success: "Your work comes to you" });
  const person = people.find(({ id }) => id === me.id);
  if (!person) return null;
  const covered = people.filter(({ absence }) => absence?.standInId === me.id);
  return (
    <>
      <p>{describeAbsence(person, people) ?? "You have planned no time away."}</p>
      {covered.map((other) => (
        <p key={other.id} className="text-muted">
          {other.name}: {describeAbsence(other, people)}
        </p>
      ))}
      <div className="flex gap-2">
        <Button onClick={() => setOpened(person)}>{person.absence ? "Change" : "Plan time away"}</Button>
        {person.absence && (
          <Button onClick={() => end.mutate()}>{person.absence.isNow ? "I am back" : "Call it off"}</Button>
        )}
      </div>
      {opened && <AbsenceDialog person={opened} people={people} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Digest() {
  const { email } = useMe();
  const digest = useQuery(api.digest.get.queryOptions({ input: {} }));
  const set = useAction((wanted: boolean) => client.digest.set({ wanted }), {
    success: ({ wanted }) => (wanted ? "The digest will come each Monday" : "The digest is stopped"),
  });
  return (
    <Section title="Weekly digest" description="What came in, what went wrong, and what is still open with whom." card>
      <QueryBoundary query={digest}>
        {({ wanted, canBeSent, latest }) => (
          <>
            {!canBeSent && (
              <Banner tone="warning" title="No email can be sent yet">
                An admin sets up the mail server under{" "}
                <Link href="/settings/alerts" className="link">
                  Alerts
                </Link>
                .
              </Banner>
            )}
            <div className="flex flex-wrap items-center justify-between gap-2">
              <p className="min-w-0 wrap-anywhere">
                {wanted ? `It goes to ${email} on Mondays at 07:00, company time.` : "You do not get it."}
              </p>
              <Button onClick={() => set.mutate(!wanted)}>{wanted ? "Stop it" : "Send it to me"}</Button>
            </div>
            <figure aria-label="Last week’s digest" className="rounded-md bg-canvas p-3 wrap-anywhere">
              <figcaption className="mb-2 font-medium">{latest.subject}</figcaption>
              <p className="whitespace-pre-line text-muted">{latest.text}</p>
            </figure>
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}
