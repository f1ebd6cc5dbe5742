"use client";

import clsx from "clsx";
import { CircleCheck, CloudAlert, Inbox, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { statusOf } from "@/components/api/errors";
import { Button } from "./button";
import { Time, type Instant } from "./time";
import { TONE_FILL, TONE_TEXT, type Tone } from "./tone";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  action?: ReactNode;
  children?: ReactNode;
}

function Empty({ title, icon: Icon = Inbox, tone, action, children }: EmptyProps & { tone: Tone }) {
  return (
    <div className="card flex flex-col items-center gap-1 px-6 py-10 text-center">
      <span
        className={clsx("mb-2 flex size-9 items-center justify-center rounded-full", TONE_FILL[tone], TONE_TEXT[tone])}
      >
        <Icon />
      </span>
      <p className="text-base font-medium">{title}</p>
      {children && <div className="max-w-md text-muted wrap-anywhere">{children}</div>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** For a list that has never had a row. Its text should say how to get the first. */
export function NothingYet(props: EmptyProps) {
  return <Empty tone="info" {...props} />;
}

export function NoMatch({ onClear }: { onClear: () => void }) {
  return (
    <Empty
      tone="neutral"
      icon={SearchX}
      title="Nothing matches"
      action={<Button onClick={onClear}>Clear filters</Button>}
    >
      Try a wider range or fewer filters.
    </Empty>
  );
}

/** A queue of work that is empty, which is good news. */
export function AllClear({ title = "All clear", checkedAt, children }: Partial<EmptyProps> & { checkedAt?: Instant }) {
  return (
    <Empty tone="success" icon={CircleCheck} title={title}>
      {children}
      {Boolean(checkedAt) && (
        <p>
          Checked <Time value={checkedAt} />.
        </p>
      )}
    </Empty>
  );
}

/** Titles for the HTTP statuses that trying again would not change. */
const REFUSALS: Record<number, string> = { 400: "This address is not valid", 403: "Not open to you", 404: "Not found" };

export function Failed({ error, onRetry }: { error: Error; onRetry: () => void }) {
  const refusal = REFUSALS[statusOf(error) ?? 0];
  if (refusal)
    return (
      <div role="alert">
        <Empty tone="neutral" icon={SearchX} title={refusal}>
          {error.message}
        </Empty>
      </div>
    );
  return (
    <div role="alert">
      <Empty
        tone="danger"
        icon={CloudAlert}
        title="Could not load this"
        action={<Button onClick={onRetry}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}
