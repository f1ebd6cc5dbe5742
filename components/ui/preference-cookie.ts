export const PREFERENCES_COOKIE = "quittance-preferences";

export interface Preferences {
  theme: "system" | "light" | "dark";
  zone: "local" | "utc";
  shortcuts: "on" | "off";
  /** Not a choice: the browser notes its time zone here, so that the server can draw times in it. */
  localZone: string;
}

export function knownZone(timeZone: string | null | undefined): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: timeZone ?? "UTC" }).resolvedOptions().timeZone;
  } catch {
    return "UTC";
  }
}

export function readPreferences(cookie = ""): Preferences {
  const stored = new URLSearchParams(cookie);
  const theme = stored.get("theme");
  return {
    theme: theme === "light" || theme === "dark" ? theme : "system",
    zone: stored.get("zone") === "utc" ? "utc" : "local",
    shortcuts: stored.get("shortcuts") === "off" ? "off" : "on",
    localZone: knownZone(stored.get("localZone")),
  };
}

export function writePreferences(preferences: Preferences) {
  const value = encodeURIComponent(new URLSearchParams({ ...preferences }).toString());
  document.cookie = `${PREFERENCES_COOKIE}=${value}; path=/; max-age=31536000; samesite=lax`;
}
