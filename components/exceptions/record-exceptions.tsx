"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { api, type Inputs } from "@/components/api/client";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { Due, ResolutionBadge } from "./columns";

const MAX_SHOWN = 10;

type About = Pick<
  Inputs["exceptions"]["list"],
  "notification" | "payment" | "invoice" | "wallet" | "source" | "link" | "status"
>;

/** The latest exceptions about one record. With none it shows nothing. */
export function RecordExceptions(about: About) {
  const { data } = useQuery(api.exceptions.list.queryOptions({ input: { ...about, limit: MAX_SHOWN } }));
  if (!data?.data.length) return null;
  return (
    <Section title="Exceptions" description={data.nextCursor && `${MAX_SHOWN} of them are shown.`}>
      <ul className="card divide-y">
        {data.data.map((exception) => (
          <li key={exception.id} className="flex flex-col gap-0.5 px-4 py-2.5">
            <div className="flex items-center justify-between gap-3">
              <Link href={`/exceptions/${exception.id}`} className="link font-medium">
                {exception.title}
              </Link>
              <ResolutionBadge resolution={exception.resolution} />
            </div>
            <p className="wrap-anywhere">{exception.cause}</p>
            <p className="text-xs text-muted">
              {exception.owner.name} ·{" "}
              {exception.closedAt ? (
                <>
                  closed <Time value={exception.closedAt} />
                </>
              ) : (
                <>
                  due <Due at={exception.dueAt} />
                </>
              )}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
