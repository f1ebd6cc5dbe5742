import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { Providers } from "@/components/shell/providers";
import { PREFERENCES_COOKIE, readPreferences } from "@/components/ui/preference-cookie";

export default async function RootLayout({ children }: { children: ReactNode }) {
  // Read on the server so that the first paint already has the chosen theme.
  const preferences = readPreferences((await cookies()).get(PREFERENCES_COOKIE)?.value);
  return (
    <html lang="en" data-theme={preferences.theme}>
      <body>
        <Providers preferences={preferences}>{children}</Providers>
      </body>
    </html>
  );
}
