"use client";

import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page";
import { LinkTabs } from "@/components/ui/tabs";

const TABS = [
  { href: "/settings", label: "Company" },
  { href: "/settings/people", label: "People" },
  { href: "/settings/sign-in", label: "Sign-in" },
  { href: "/settings/keys", label: "API keys" },
  { href: "/settings/alerts", label: "Alerts" },
  { href: "/settings/backups", label: "Backups" },
  { href: "/settings/work", label: "Your work" },
  { href: "/settings/account", label: "Your account" },
];

export function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <>
      <PageHeader title="Settings" />
      <LinkTabs label="Settings" links={TABS} />
      {children}
    </>
  );
}
