"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Menu as MenuIcon } from "lucide-react";
import { redirect, usePathname, useSearchParams } from "next/navigation";
import { useEffect, useState, type ReactNode } from "react";
import { Banners } from "@/components/alerts/banners";
import { api } from "@/components/api/client";
import { statusOf, wayInAfter } from "@/components/api/errors";
import { followChanges } from "@/components/api/follow-changes";
import { MeContext } from "@/components/api/me";
import { learnScripts, type RouteScripts } from "@/components/api/moves";
import { ON_SERVER } from "@/components/serving/visit";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Failed } from "@/components/ui/empty";
import { Loading } from "@/components/ui/query-boundary";
import { AccountMenu } from "./account-menu";
import { ThemeSwitch, ZoneSwitch } from "./display-switches";
import { KeyboardHelp } from "./keyboard";
import { Logo } from "./logo";
import { SearchPalette } from "./search-palette";
import { SectionTabs } from "./section-tabs";
import { Sidebar } from "./sidebar";

export function Shell({ scripts, children }: { scripts: RouteScripts; children: ReactNode }) {
  const me = useQuery(api.people.me.queryOptions({ input: {} }));
  const queryClient = useQueryClient();
  useEffect(() => followChanges(queryClient), [queryClient]);
  useEffect(() => learnScripts(scripts), [scripts]);
  const address = [usePathname(), useSearchParams().toString()].filter(Boolean).join("?");
  const wayIn = ON_SERVER && wayInAfter(me.error, address);
  if (wayIn) redirect(wayIn);
  return (
    <MeContext value={me.data}>
      <div className="flex min-h-dvh">
        <aside
          aria-label="Sidebar"
          className="sticky top-0 hidden h-dvh w-54 shrink-0 overflow-y-auto border-r bg-canvas px-3 pb-4 lg:block"
        >
          <a href="#content" className="link sr-only focus:not-sr-only">
            Skip to the content
          </a>
          <div className="flex h-12 items-center px-2">
            <Logo />
          </div>
          <Sidebar />
        </aside>
        <div className="min-w-0 flex-1">
          <header className="sticky top-0 z-30 flex h-12 items-center gap-1 border-b bg-surface px-2 sm:px-6 lg:px-8">
            <Drawer />
            <div className="min-w-0 flex-1">{me.data && <SearchPalette />}</div>
            <ZoneSwitch />
            <ThemeSwitch />
            <KeyboardHelp />
            {me.data && <AccountMenu />}
          </header>
          <main id="content" className="mx-auto flex max-w-352 flex-col gap-6 px-4 pt-6 pb-12 sm:px-6 lg:px-8">
            {me.data ? (
              <>
                <Banners />
                <SectionTabs />
                {children}
              </>
            ) : me.error && statusOf(me.error) !== 401 ? (
              <Failed error={me.error} onRetry={() => void me.refetch()} />
            ) : (
              <Loading />
            )}
          </main>
        </div>
      </div>
    </MeContext>
  );
}

function Drawer() {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      title="Quittance"
      placement="left"
      open={open}
      onOpenChange={setOpen}
      trigger={<Button variant="ghost" icon={MenuIcon} aria-label="Open the navigation" className="lg:hidden" />}
    >
      <Sidebar onNavigate={() => setOpen(false)} />
    </Dialog>
  );
}
