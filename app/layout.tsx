import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import { HOLD_EARLY_INPUT } from "@/components/serving/early-input";
import { lendCookie, localeOf, type Visit } from "@/components/serving/visit";
import { Providers } from "@/components/shell/providers";
import { PREFERENCES_COOKIE, readPreferences } from "@/components/ui/preference-cookie";

function visitOf(request: Pick<Headers, "get">): Visit {
  const origin = `${request.get("x-forwarded-proto")}://${request.get("host")}`;
  return {
    locale: localeOf(request.get("accept-language")),
    origin: URL.canParse(origin) ? origin : "http://localhost",
    servedAt: Date.now(),
    ticket: lendCookie(request.get("cookie") ?? ""),
  };
}

export default async function RootLayout({ children }: { children: ReactNode }) {
  const request = await headers();
  const visit = visitOf(request);
  const preferences = readPreferences((await cookies()).get(PREFERENCES_COOKIE)?.value);
  return (
    <html lang="en" data-theme={preferences.theme} data-locale={visit.locale} data-waking="">
      <head>
        <script nonce={request.get("x-nonce") ?? undefined} dangerouslySetInnerHTML={{ __html: HOLD_EARLY_INPUT }} />
      </head>
      <body>
        <Providers visit={visit} preferences={preferences}>
          {children}
        </Providers>
      </body>
    </html>
  );
}
