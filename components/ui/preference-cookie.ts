export const PREFERENCES_COOKIE = "quittance-preferences";

export interface Preferences {
  theme: "system" | "light" | "dark";
  zone: "local" | "utc";
  shortcuts: "on" | "off";
}

export function readPreferences(cookie = ""): Preferences {
  const stored = new URLSearchParams(cookie);
  const theme = stored.get("theme");
  return {
    theme: theme === "light" || theme === "dark" ? theme : "system",
    zone: stored.get("zone") === "utc" ? "utc" : "local",
    shortcuts: stored.get("shortcuts") === "off" ? "off" : "on",
  };
}

export function writePreferences(preferences: Preferences) {
  const value = encodeURIComponent(new URLSearchParams({ ...preferences }).toString());
  document.cookie = `${PREFERENCES_COOKIE}=${value}; path=/; max-age=31536000; samesite=lax`;
}
