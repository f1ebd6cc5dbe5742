"use client";

import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { HitSummary, keyOf, SEARCH_HINT } from "@/components/search/hit-summary";
import { Dialog } from "@/components/ui/dialog";
import { Kbd } from "@/components/ui/shortcut";
import { mayDiscard } from "@/components/ui/unsaved";
import { DESTINATIONS, isOpenTo } from "./navigation";

const TYPING_PAUSE_MS = 120;
const MAX_QUERY_CHARS = 255;
const ITEM = "flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 py-1.5 aria-selected:bg-accent-soft";

export function SearchPalette() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  return (
    <Dialog
      title="Search"
      placement="wide"
      open={open}
      onOpenChange={setOpen}
      trigger={
        <button
          type="button"
          aria-keyshortcuts="Control+K Meta+K"
          className="control flex max-w-md min-w-0 items-center gap-2 text-muted"
        >
          <Search className="size-3.5" />
          <span className="flex-1 truncate text-left">
            Search<span className="max-md:hidden"> an order, a customer, an amount or an id</span>
          </span>
          <span aria-hidden className="max-md:hidden">
            <Kbd>Ctrl K</Kbd>
          </span>
        </button>
      }
    >
      <Palette onDone={() => setOpen(false)} />
    </Dialog>
  );
}

function useSettled(text: string) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

function Palette({ onDone }: { onDone: () => void }) {
  const router = useRouter();
  const { role } = useMe();
  const [typed, setTyped] = useState("");
  const [moved, setMoved] = useState<string>();
  const text = typed.trim();
  const q = useSettled(text);
  const found = useQuery(api.search.find.queryOptions({ input: { q }, enabled: q !== "" }));
  // Results of earlier text are never shown, so Enter cannot open the wrong record.
  const hits = q === text ? found.data?.data : undefined;
  const pages = DESTINATIONS.filter(
    (page) => isOpenTo(role, page) && page.label.toLowerCase().includes(text.toLowerCase()),
  );
  const resultsPage = `/search?q=${encodeURIComponent(text)}`;
  const exact = hits?.filter((hit) => hit.exact) ?? [];
  const partial = hits?.filter((hit) => !hit.exact) ?? [];
  const values = [...exact.map(keyOf), ...pages.map(({ href }) => href), ...partial.map(keyOf)];
  function go(page: string) {
    onDone();
    if (mayDiscard()) router.push(page);
  }
  const showHits = (some: typeof exact) =>
    some.map((hit) => (
      <Command.Item key={keyOf(hit)} value={keyOf(hit)} className={ITEM} onSelect={() => go(hit.page)}>
        <HitSummary hit={hit} />
      </Command.Item>
    ));
  const chosen = moved && values.includes(moved) ? moved : (values[0] ?? "results");
  return (
    <Command
      label={SEARCH_HINT}
      shouldFilter={false}
      vimBindings={false}
      loop
      value={hits && moved === "results" ? moved : chosen}
      onValueChange={(value) => setMoved(value === "results" && !hits ? undefined : value)}
    >
      <Command.Input
        autoFocus
        className="control"
        placeholder={SEARCH_HINT}
        maxLength={MAX_QUERY_CHARS}
        value={typed}
        onValueChange={(next) => {
          setTyped(next);
          setMoved(undefined);
        }}
      />
      <p role="status" className="px-2.5 pt-3 text-muted empty:p-0">
        {found.error?.message ?? (hits?.length === 0 && pages.length === 0 && "No record matches.")}
      </p>
      <Command.List label="Results" className="mt-2 max-h-[56dvh] overflow-y-auto">
        {showHits(exact)}
        {pages.map(({ label, href, icon: Icon }) => (
          <Command.Item key={href} value={href} className={ITEM} onSelect={() => go(href)}>
            <Icon className="text-muted" />
            {label}
          </Command.Item>
        ))}
        {showHits(partial)}
        {text && (
          <Command.Item value="results" className={ITEM} onSelect={() => go(resultsPage)}>
            <Search className="text-muted" />
            <span className="truncate">Search for “{text}”</span>
          </Command.Item>
        )}
      </Command.List>
    </Command>
  );
}
