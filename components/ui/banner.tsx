import clsx from "clsx";
import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_ICON } from "./badge";
import { TONE_FILL, TONE_TEXT, type Tone } from "./tone";

interface BannerProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  /** Has a screen reader announce the banner when it appears. */
  role?: "alert" | "status";
  children?: ReactNode;
}

export function Banner({ tone = "info", title, action, role, children }: BannerProps) {
  const Icon = tone === "info" || tone === "neutral" ? Info : TONE_ICON[tone];
  return (
    <div
      role={role}
      className={clsx("flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg px-3.5 py-2.5", TONE_FILL[tone])}
    >
      <div className="flex min-w-0 flex-1 basis-64 gap-2.5">
        <Icon className={clsx("mt-0.5", TONE_TEXT[tone])} />
        <div className="min-w-0 flex-1 wrap-anywhere">
          {title && <p className="font-medium">{title}</p>}
          {children}
        </div>
      </div>
      {action && <div className="flex flex-wrap items-center gap-2">{action}</div>}
    </div>
  );
}
