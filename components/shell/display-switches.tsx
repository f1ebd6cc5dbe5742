"use client";

import { Globe, Monitor, Moon, Sun } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Menu } from "@/components/ui/menu";
import { usePreferences } from "@/components/ui/preferences";

const THEMES = [
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
  { theme: "system", label: "Follow the system", icon: Monitor },
] as const;

export function ThemeSwitch() {
  const { theme: current, update } = usePreferences();
  return (
    <Menu
      trigger={<Button variant="ghost" icon={THEMES.find(({ theme }) => theme === current)?.icon} aria-label="Theme" />}
      items={THEMES.map(({ theme, label, icon }) => ({ label, icon, onSelect: () => update({ theme }) }))}
    />
  );
}

export function ZoneSwitch() {
  const { zone, update } = usePreferences();
  return (
    <Button
      variant="ghost"
      icon={Globe}
      title={zone === "utc" ? "Show local times" : "Show times in UTC"}
      onClick={() => update({ zone: zone === "utc" ? "local" : "utc" })}
    >
      <span className="max-sm:sr-only">{zone === "utc" ? "UTC" : "Local time"}</span>
    </Button>
  );
}
