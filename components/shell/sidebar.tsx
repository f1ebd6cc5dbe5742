"use client";

import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { use } from "react";
import { MeContext } from "@/components/api/me";
import { formatCount } from "@/components/ui/format";
import { isOpenTo, menuItemOf, NAVIGATION } from "./navigation";
import { useWaiting } from "./use-waiting";

export function Sidebar({ onNavigate }: { onNavigate?: () => void }) {
  const me = use(MeContext);
  const waiting = useWaiting(me);
  const section = menuItemOf(usePathname())?.href;
  return (
    <nav aria-label="Main" className="flex flex-col gap-3">
      {NAVIGATION.map(({ title, destinations }) => (
        <div key={title ?? ""}>
          {title && <p className="px-2 pb-0.5 text-[11px] font-medium text-muted">{title}</p>}
          <ul aria-label={title}>
            {destinations
              .filter((destination) => isOpenTo(me?.role, destination))
              .map(({ label, href, icon: Icon, key }) => (
                <li key={href}>
                  <Link
                    href={href}
                    prefetch={false}
                    title={`${waiting[href] ? `${waiting[href]} for you. ` : ""}G then ${key.toUpperCase()}`}
                    aria-current={href === section ? "page" : undefined}
                    onClick={onNavigate}
                    className={clsx(
                      "flex h-9 items-center gap-2.5 rounded-md px-2 lg:h-7",
                      href === section ? "bg-accent-soft font-medium text-accent" : "hover:bg-line/60",
                    )}
                  >
                    <Icon className={clsx(href !== section && "text-muted")} />
                    {label}
                    {Boolean(waiting[href]) && (
                      <span aria-hidden className="ml-auto text-xs font-medium tabular-nums">
                        {formatCount(waiting[href] ?? 0)}
                      </span>
                    )}
                  </Link>
                </li>
              ))}
          </ul>
        </div>
      ))}
    </nav>
  );
}
