"use client";

import { Tabs as Base } from "@base-ui/react/tabs";
import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Badge } from "./badge";
import { formatCount, humanize } from "./format";
import { mayDiscard } from "./unsaved";

const ROW = "flex shrink-0 flex-wrap gap-x-4 sm:gap-x-5 shadow-[inset_0_-1px_var(--color-line)]";

function tabClass(current: boolean) {
  return clsx(
    "flex h-9 shrink-0 items-center gap-1.5 border-b-2 font-medium whitespace-nowrap -outline-offset-2",
    current ? "border-accent text-ink" : "border-transparent text-muted hover:text-ink",
  );
}

export interface TabState<Value extends string> {
  values: readonly Value[];
  value: Value;
  onChange: (value: Value) => void;
}

/** The current tab, held in the URL. The first is the default and is left out of it, unless `landing` names another. */
export function useTab<const Value extends string>(
  values: readonly [Value, ...Value[]],
  name = "tab",
  landing?: NoInfer<Value>,
): TabState<Value> {
  const [stored, store] = useQueryState(name, parseAsStringLiteral<Value>(values));
  const onChange = (value: Value) => void store(value === values[0] && !landing ? null : value);
  return { values, value: stored ?? landing ?? values[0], onChange };
}

interface TabsProps<Value extends string> extends TabState<Value> {
  label: string;
  labels?: Partial<Record<Value, string>>;
  counts?: Partial<Record<Value, number>>;
  /** The current tab's content. */
  children: ReactNode;
}

export function Tabs<Value extends string>({
  label,
  values,
  value,
  onChange,
  labels,
  counts,
  children,
}: TabsProps<Value>) {
  return (
    <Base.Root
      value={value}
      onValueChange={(next) => mayDiscard() && onChange(next as Value)}
      className="flex min-w-0 flex-col gap-4"
    >
      <Base.List aria-label={label} className={ROW}>
        {values.map((tab) => (
          <Base.Tab key={tab} value={tab} className={tabClass(tab === value)}>
            {labels?.[tab] ?? humanize(tab)}
            {Boolean(counts?.[tab]) && <Badge>{formatCount(counts?.[tab] ?? 0)}</Badge>}
          </Base.Tab>
        ))}
      </Base.List>
      <Base.Panel key={value} value={value} tabIndex={-1} className="flex min-w-0 flex-col gap-6 outline-none">
        {children}
      </Base.Panel>
    </Base.Root>
  );
}

/** Tabs that are pages of their own. */
export function LinkTabs({ label, links }: { label: string; links: readonly { href: string; label: string }[] }) {
  const pathname = usePathname();
  return (
    <nav aria-label={label} className={ROW}>
      {links.map((link) => (
        <Link
          key={link.href}
          href={link.href}
          aria-current={link.href === pathname ? "page" : undefined}
          className={tabClass(link.href === pathname)}
        >
          {link.label}
        </Link>
      ))}
    </nav>
  );
}
