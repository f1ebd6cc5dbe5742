// The one way in which open pages stay true: ask whether anything has changed, and only then read again.
import type { Query, QueryClient } from "@tanstack/react-query";
import { client } from "./client";

const ASK_EVERY_MS = 1500;
/** Time alone changes some things, such as what is overdue. */
const OLDEST_MS = 30_000;
/** On a busy installation something has always changed, so a read rests for this many times as long as it took. */
const REST_FACTOR = 5;

interface Reading {
  startedAt: number;
  endedAt: number;
}

/** A preview does real work and is what a person signs, so it stays as it was shown. */
const isPreview = ({ queryKey: [name], queryHash }: Query) =>
  /preview/i.test(JSON.stringify(name)) || queryHash.includes('"preview":true');

/** What never changes, and what must not change behind the reader's back, such as figures that they are signing. */
const staysAsRead = (query: Query) =>
  query.observers.some(
    ({ options: { staleTime, refetchOnWindowFocus } }) =>
      staleTime === "static" || staleTime === Infinity || refetchOnWindowFocus === false,
  );

/** Keeps every query on the page up to date, until the function that it returns is called. Hidden tabs do not ask. */
export function followChanges(queryClient: QueryClient): () => void {
  const readings = new WeakMap<object, Reading>();
  const unsubscribe = queryClient.getQueryCache().subscribe((event) => {
    if (event.type !== "updated") return;
    const { action } = event;
    const [query, now] = [event.query as object, performance.now()];
    const startedAt = action.type === "fetch" ? now : readings.get(query)?.startedAt;
    const isOfARead = ["fetch", "error"].includes(action.type) || (action.type === "success" && !action.manual);
    if (isOfARead && startedAt !== undefined) readings.set(query, { startedAt, endedAt: now });
  });

  let [lastMark, changedAt, isAsking] = ["", 0, false];
  function isDue(query: Query) {
    const { fetchStatus, data } = query.state;
    const isFixed = data !== undefined && staysAsRead(query);
    if (fetchStatus !== "idle" || isFixed || isPreview(query)) return false;
    const { startedAt, endedAt } = readings.get(query) ?? { startedAt: 0, endedAt: 0 };
    const age = performance.now() - endedAt;
    const isBehind = startedAt <= changedAt;
    return age > OLDEST_MS || (isBehind && age >= REST_FACTOR * (endedAt - startedAt));
  }

  async function ask() {
    if (document.hidden || isAsking) return;
    isAsking = true;
    // Without an answer each query tries for itself, and so shows that it could not be refreshed.
    const reply = await client.changes.mark({}, { signal: AbortSignal.timeout(OLDEST_MS) }).catch(() => undefined);
    isAsking = false;
    if (reply?.mark !== lastMark) changedAt = performance.now();
    lastMark = reply?.mark ?? "";
    void queryClient.refetchQueries({ type: "active", predicate: isDue });
  }

  const timer = setInterval(() => void ask(), ASK_EVERY_MS);
  const onShown = () => void ask();
  document.addEventListener("visibilitychange", onShown);
  void ask();
  return () => {
    document.removeEventListener("visibilitychange", onShown);
    clearInterval(timer);
    unsubscribe();
  };
}
