"use client";

import { usePathname } from "next/navigation";
import { LinkTabs } from "@/components/ui/tabs";
import { menuItemOf, withTabs } from "./navigation";

/** Above the lists that share one item of the menu. */
export function SectionTabs() {
  const pathname = usePathname();
  const item = menuItemOf(pathname);
  if (!item?.beside || !withTabs(item).some(({ href }) => href === pathname)) return null;
  const links = withTabs(item).map(({ href, label, tabLabel = label }) => ({ href, label: tabLabel }));
  return <LinkTabs label="Related lists" links={links} />;
}
