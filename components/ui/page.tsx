import clsx from "clsx";
import { ChevronLeft } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";

interface PageHeaderProps {
  title: string;
  description?: ReactNode;
  back?: { href: string; label: string };
  badges?: ReactNode;
  actions?: ReactNode;
}

/** The page's one `h1`, and the browser tab's title. */
export function PageHeader({ title, description, back, badges, actions }: PageHeaderProps) {
  return (
    <header className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <title>{`${title} · Quittance`}</title>
      <div className="min-w-0 flex-1 basis-72">
        {back && (
          <Link href={back.href} className="mb-1 -ml-1 inline-flex h-6 items-center text-muted hover:text-ink">
            <ChevronLeft />
            {back.label}
          </Link>
        )}
        <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
          <h1 className="min-w-0 text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {badges}
        </div>
        {description && <div className="mt-1 max-w-3xl text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** Draws a padded box around the content. Tables and lists bring their own. */
  card?: boolean;
  children: ReactNode;
}

export function Section({ title, description, actions, card, children }: SectionProps) {
  return (
    <section aria-label={title} className="flex min-w-0 flex-col gap-2.5">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-40">
          <h2 className="text-base font-semibold tracking-tight">{title}</h2>
          {description && <div className="max-w-3xl text-muted">{description}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      <div className={clsx("flex min-w-0 flex-col gap-3", card && "card p-4")}>{children}</div>
    </section>
  );
}

/** A record's page: the story on the left, its facts on the right, one column when there is no room. */
export function DetailLayout({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className="@container">
      <div className="grid grid-cols-1 items-start gap-8 @4xl:grid-cols-[minmax(0,1fr)_21rem]">
        <div className="flex min-w-0 flex-col gap-7">{children}</div>
        <div className="flex min-w-0 flex-col gap-7">{aside}</div>
      </div>
    </div>
  );
}
