// The ECB's files and NBP's table A, as each documents them, with made-up rates.
import type { RequestListener } from "node:http";
import { zipSync } from "fflate";
import type { Publisher } from "@/db/formats/journal-words";
import { publishesOn, shiftDay } from "@/lib/finance/general-ledger/rates/publishers";
import { DAY_MS } from "@/lib/kernel/durations";

const PER_EURO = {
  USD: 1.16,
  JPY: 183,
  CZK: 24.3,
  DKK: 7.47,
  GBP: 0.87,
  HUF: 385,
  PLN: 4.22,
  SEK: 10.8,
  CHF: 0.93,
  NOK: 11.7,
};
const HISTORY_DAYS = 800;
const NBP_PATH = /^\/api\/exchangerates\/tables\/A\/(\d{4}-\d\d-\d\d)\/(\d{4}-\d\d-\d\d)\/\?format=json$/;

function perEuro(day: string): [string, number][] {
  const days = Date.parse(day) / DAY_MS;
  return Object.entries(PER_EURO).map(([code, rate], index) => [code, rate * (1 + Math.sin(days / 9 + index) / 70)]);
}

function workingDays(publisher: Publisher, first: string, last: string): string[] {
  const days = [];
  for (let day = first; day <= last; day = shiftDay(day, 1)) if (publishesOn(publisher, day)) days.push(day);
  return days;
}

function ecbXml(days: string[]): string {
  const cube = (day: string) =>
    perEuro(day).map(([code, rate]) => `<Cube currency="${code}" rate="${rate.toPrecision(5)}"/>`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
<Cube>${days.map((day) => `<Cube time="${day}">${cube(day).join("")}</Cube>`).join("")}</Cube></gesmes:Envelope>`;
}

/** A currency that has ceased keeps its column, and every line ends in a comma. */
export const ecbCsv = (days: string[]): string =>
  [
    ["Date", ...Object.keys(PER_EURO), "HRK"],
    ...days.map((day) => [day, ...perEuro(day).map(([, rate]) => rate.toPrecision(5)), "N/A"]),
  ]
    .map((cells) => `${cells.join()},\n`)
    .join("");

function nbpTable(day: string) {
  const rates = new Map<string, number>([...perEuro(day), ["EUR", 1]]);
  const zloty = rates.get("PLN") ?? 0;
  rates.delete("PLN");
  const number = String(workingDays("nbp", `${day.slice(0, 4)}-01-01`, day).length).padStart(3, "0");
  return {
    table: "A",
    no: `${number}/A/NBP/${day.slice(0, 4)}`,
    effectiveDate: day,
    rates: [...rates].map(([code, rate]) => ({ currency: code, code, mid: Number((zloty / rate).toPrecision(5)) })),
  };
}

/** Both publishers on one host. Each has published until yesterday. */
export function ratePublishers(now: () => Date) {
  const paths: string[] = [];
  function answer(path: string): [status: number, body: string | Uint8Array] {
    const today = now().toISOString().slice(0, 10);
    const yesterday = shiftDay(today, -1);
    const newestFirst = (days: number) => workingDays("ecb", shiftDay(today, -days), yesterday).reverse();
    if (path === "/stats/eurofxref/eurofxref-hist-90d.xml") return [200, ecbXml(newestFirst(90))];
    if (path === "/stats/eurofxref/eurofxref-hist.zip")
      return [200, zipSync({ "eurofxref-hist.csv": Buffer.from(ecbCsv(newestFirst(HISTORY_DAYS))) })];
    const [, from, to] = NBP_PATH.exec(path) ?? [];
    if (!from || !to) return [404, "Not Found"];
    if (to < from || to >= shiftDay(from, 93)) return [400, "400 BadRequest - Przekroczony limit 93 dni"];
    const tables = workingDays("nbp", from, to < yesterday ? to : yesterday).map(nbpTable);
    return tables.length > 0 ? [200, JSON.stringify(tables)] : [404, "404 NotFound - Not Found - Brak danych"];
  }
  const listener: RequestListener = ({ url = "" }, response) => {
    paths.push(url);
    const [status, body] = answer(url);
    response.writeHead(status).end(body);
  };
  return { listener, paths };
}
