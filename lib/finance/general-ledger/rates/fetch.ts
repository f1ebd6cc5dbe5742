// Asks a publisher for the rates of a range of days.
import type { Publisher } from "@/db/formats/journal-words";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { guardedFetch } from "@/lib/kernel/network/connect";
import { PUBLISHER_FACTS, shiftDay } from "./publishers";
import { MAX_RATES_BYTES, readRatesFile, TOO_LARGE } from "./read-file";
import type { Quote } from "./store";

const CALL_LIMIT_MS = 30 * SECOND_MS;
/** A little less than the 90 days of the ECB's short file. */
const ECB_RECENT_DAYS = 85;
const NBP_DAYS_A_CALL = 93;
const NBP_FIRST_DAY = "2002-01-02";

interface Wanted {
  publisher: Publisher;
  /** In place of the publisher's host. */
  mirror: string | null;
  firstDay: string;
  today: string;
}

function pathsOf({ publisher, firstDay, today }: Wanted): string[] {
  if (publisher === "ecb") {
    const isRecent = firstDay >= shiftDay(today, -ECB_RECENT_DAYS);
    return [`/stats/eurofxref/${isRecent ? "eurofxref-hist-90d.xml" : "eurofxref-hist.zip"}`];
  }
  const paths: string[] = [];
  const first = firstDay > NBP_FIRST_DAY ? firstDay : NBP_FIRST_DAY;
  for (let from = first; from <= today; from = shiftDay(from, NBP_DAYS_A_CALL)) {
    const to = shiftDay(from, NBP_DAYS_A_CALL - 1);
    paths.push(`/api/exchangerates/tables/A/${from}/${to < today ? to : today}/?format=json`);
  }
  return paths;
}

async function bodyOf({ body }: Response): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += piece.length;
    if (size > MAX_RATES_BYTES) throw new Error(TOO_LARGE);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

/** Yields the rates of each call, so that those which came are kept if a later call fails. */
export async function* fetchRates(ctx: Context, wanted: Wanted, signal?: AbortSignal): AsyncGenerator<Quote[]> {
  const { publisher, mirror, firstDay } = wanted;
  const { host, pivot } = PUBLISHER_FACTS[publisher];
  for (const path of pathsOf(wanted)) {
    const deadline = new AbortController();
    const timer = setTimeout(
      () => deadline.abort(new Error(`No answer came within ${CALL_LIMIT_MS / SECOND_MS} seconds.`)),
      CALL_LIMIT_MS,
    );
    let body: Buffer;
    try {
      const reply = await guardedFetch(ctx)((mirror ?? host).replace(/\/$/, "") + path, {
        signal: signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal,
      });
      body = await bodyOf(reply);
      // NBP's answer for a range that has no table.
      if (reply.status === 404 && publisher === "nbp") continue;
      if (!reply.ok) throw new Error(`It answered ${reply.status}.`);
    } finally {
      clearTimeout(timer);
    }
    const quotes = (await readRatesFile(body, { decimalMark: "." }, pivot)).filter(
      ({ origin }) => origin === publisher,
    );
    if (quotes.length === 0) throw new Error("Its answer holds no rates.");
    yield quotes.filter(({ day }) => day >= firstDay);
  }
}
