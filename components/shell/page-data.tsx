"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import { usePathname, useServerInsertedHTML } from "next/navigation";
import { use, useEffect, useState, type ReactNode } from "react";
import { BrowserQueries } from "@/components/api/browser-queries";
import { answersOfMoveTo, endMove } from "@/components/api/moves";
import { ServerQueries } from "@/components/api/server-queries";
import { HANDOVER_ID, readHandover, writeHandover } from "@/components/serving/handover";
import { repeatTexts, ServedContext } from "@/components/serving/served";
import { borrowCookie, ON_SERVER, type Visit } from "@/components/serving/visit";
import { discardSilently } from "@/components/ui/unsaved";

interface PageDataProps {
  visit: Visit;
  children: ReactNode;
}

function OnServer({ visit, children }: PageDataProps) {
  const [{ queries, served, unwritten }] = useState(() => ({
    queries: new ServerQueries(borrowCookie(visit.ticket)),
    served: { ...visit, texts: {} },
    unwritten: new Set([HANDOVER_ID]),
  }));
  // Next calls this once the whole page is drawn, and again for each later piece of the reply.
  useServerInsertedHTML(() => {
    if (!unwritten.delete(HANDOVER_ID)) return null;
    const json = writeHandover({ answers: queries.answers(), texts: served.texts });
    return <script id={HANDOVER_ID} type="application/json" dangerouslySetInnerHTML={{ __html: json }} />;
  });
  return (
    <ServedContext value={served}>
      <QueryClientProvider client={queries}>{children}</QueryClientProvider>
    </ServedContext>
  );
}

function InBrowser({ visit, children }: PageDataProps) {
  const [{ queries, served }] = useState(() => {
    const { answers, texts } = readHandover(document);
    const queries = new BrowserQueries(discardSilently);
    queries.takeOver(answers);
    repeatTexts(texts);
    return { queries, served: { ...visit, texts } };
  });
  // The page that is being left stays on show until the next one has its data.
  const pathname = usePathname();
  const coming = answersOfMoveTo(pathname);
  if (coming) queries.takeOver(use(coming));
  useEffect(() => {
    if (answersOfMoveTo(pathname)) endMove();
    queries.forgetAnswers();
    repeatTexts({});
  }, [pathname, queries]);
  return (
    <ServedContext value={served}>
      <QueryClientProvider client={queries}>{children}</QueryClientProvider>
    </ServedContext>
  );
}

/** The server draws a page with its data and writes that data into it. The browser's queries go on from there. */
export const PageData = ON_SERVER ? OnServer : InBrowser;
