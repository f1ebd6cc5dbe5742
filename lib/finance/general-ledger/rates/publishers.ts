// Who publishes rates, and on which days. A day that should have a rate is never filled in from an earlier one.
import type { Publisher } from "@/db/formats/journal-words";
import { DAY_MS } from "@/lib/kernel/durations";

/** `addDays` costs too much for a walk over years of days. */
export const shiftDay = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/** By Gauss's rule, with Lichtenberg's corrections. */
function easterSunday(year: number): string {
  const century = Math.floor(year / 100);
  const leapShift = Math.floor((3 * century + 3) / 4);
  const golden = year % 19;
  const seed = (19 * golden + 15 + leapShift - Math.floor((8 * century + 13) / 25)) % 30;
  const fullMoon = 21 + seed - Math.floor((seed + Math.floor(golden / 11)) / 29);
  const firstSunday = 7 - ((year + Math.floor(year / 4) + 2 - leapShift) % 7);
  return shiftDay(`${year}-03-01`, fullMoon + 6 - ((fullMoon - firstSunday) % 7));
}

interface PublisherFacts {
  title: string;
  /** The currency that all its rates are against. */
  pivot: string;
  host: string;
  holidays: (year: number) => string[];
  daysFromEaster: number[];
}

export const PUBLISHER_FACTS: Record<Publisher, PublisherFacts> = {
  ecb: {
    title: "ECB",
    pivot: "EUR",
    host: "https://www.ecb.europa.eu",
    holidays: () => ["01-01", "05-01", "12-25", "12-26"],
    daysFromEaster: [-2, 1],
  },
  nbp: {
    title: "NBP",
    pivot: "PLN",
    host: "https://api.nbp.pl",
    holidays: (year) => [
      ...["01-01", "05-01", "05-03", "08-15", "11-01", "11-11", "12-25", "12-26"],
      ...(year >= 2011 ? ["01-06"] : []),
      ...(year >= 2025 ? ["12-24"] : []),
    ],
    daysFromEaster: [1, 60],
  },
};

export function publishesOn(publisher: Publisher, day: string): boolean {
  const { holidays, daysFromEaster } = PUBLISHER_FACTS[publisher];
  const year = Number(day.slice(0, 4));
  const isWeekend = new Date(day).getUTCDay() % 6 === 0;
  const fromEaster = (Date.parse(day) - Date.parse(easterSunday(year))) / DAY_MS;
  return !isWeekend && !holidays(year).includes(day.slice(5)) && !daysFromEaster.includes(fromEaster);
}
