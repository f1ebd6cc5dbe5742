"use client";

import { Keyboard } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Switch } from "@/components/ui/form/fields";
import { usePreferences } from "@/components/ui/preferences";
import { isShortcutPress, Kbd, useShortcut } from "@/components/ui/shortcut";
import { mayDiscard } from "@/components/ui/unsaved";
import { DESTINATIONS } from "./navigation";

const SECOND_KEY_WITHIN_MS = 1500;

const KEYS = {
  "Search everything": "Ctrl K",
  "Filter the list": "/",
  "Next row": "J",
  "Previous row": "K",
  "Open the row": "Enter",
  "Select the row": "X",
  "Close, or clear the selection": "Esc",
  "Submit a form": "Ctrl Enter",
  "Show these keys": "?",
};

const EXCEPTION_KEYS = {
  Replay: "R",
  Assign: "A",
  Snooze: "H",
  Close: "C",
  "Correct the data": "E",
  Match: "M",
  Adjust: "D",
  "Write off": "W",
};

const BANK_LINE_KEYS = {
  "Take a suggestion": "1 2 3",
  "Match or split": "M",
  "Set aside": "A",
  "Next unmatched line": "N",
};

function useGoTo(enabled: boolean) {
  const router = useRouter();
  useEffect(() => {
    if (!enabled) return;
    let armedUntil = 0;
    function onKeyDown(event: KeyboardEvent) {
      if (!isShortcutPress(event)) return;
      const destination = event.timeStamp < armedUntil && DESTINATIONS.find(({ key }) => key === event.key);
      armedUntil = event.key === "g" ? event.timeStamp + SECOND_KEY_WITHIN_MS : 0;
      if (!destination) return;
      event.preventDefault();
      if (mayDiscard()) router.push(destination.href);
    }
    // Captured, so that the second key is taken before a page's own shortcut sees it.
    window.addEventListener("keydown", onKeyDown, true);
    return () => window.removeEventListener("keydown", onKeyDown, true);
  }, [enabled, router]);
}

function KeyList({ title, keys }: { title: string; keys: [string, string][] }) {
  return (
    <div>
      <h3 className="mb-2 font-semibold">{title}</h3>
      <dl className="gap-x-8 sm:columns-2">
        {keys.map(([label, presses]) => (
          <div key={label} className="flex h-6.5 break-inside-avoid items-center justify-between">
            <dt>{label}</dt>
            <dd className="flex gap-1 text-muted">
              {presses.split(" ").map((press) => (
                <Kbd key={press}>{press}</Kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** The keys that work on every page, and the dialog that lists them. */
export function KeyboardHelp() {
  const { shortcuts, update } = usePreferences();
  const [open, setOpen] = useState(false);
  useShortcut("?", () => setOpen(true));
  useGoTo(shortcuts === "on");
  return (
    <Dialog
      title="Keyboard shortcuts"
      placement="wide"
      open={open}
      onOpenChange={setOpen}
      trigger={<Button variant="ghost" icon={Keyboard} aria-label="Keyboard shortcuts" className="max-md:hidden" />}
    >
      <Switch
        label="Single-key shortcuts"
        hint="Turn them off if they get in the way of a screen reader or of dictation."
        checked={shortcuts === "on"}
        onChange={(event) => update({ shortcuts: event.target.checked ? "on" : "off" })}
      />
      <KeyList title="On any page" keys={Object.entries(KEYS)} />
      <KeyList title="On an exception" keys={Object.entries(EXCEPTION_KEYS)} />
      <KeyList title="On a bank line" keys={Object.entries(BANK_LINE_KEYS)} />
      <KeyList title="Go to" keys={DESTINATIONS.map(({ label, key }) => [label, `G ${key.toUpperCase()}`])} />
    </Dialog>
  );
}
