import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "./tone";

export function Stats({ children }: { children: ReactNode }) {
  return <div className="grid grid-cols-[repeat(auto-fit,minmax(10rem,1fr))] gap-3">{children}</div>;
}

interface StatProps {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
  href?: string;
}

export function Stat({ label, value, hint, tone, href }: StatProps) {
  const content = (
    <>
      <div className="text-xs font-medium text-muted">{label}</div>
      <div
        className={clsx(
          "mt-1 text-xl font-semibold tracking-tight wrap-anywhere tabular-nums **:whitespace-normal",
          tone && TONE_TEXT[tone],
        )}
      >
        {value}
      </div>
      {hint && <div className="mt-0.5 text-xs text-muted">{hint}</div>}
    </>
  );
  if (!href) return <div className="card min-w-0 px-4 py-3">{content}</div>;
  return (
    <Link href={href} className="card block min-w-0 px-4 py-3 hover:border-line-strong hover:bg-canvas">
      {content}
    </Link>
  );
}
