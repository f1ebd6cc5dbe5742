import { InvalidArgumentError } from "commander";
import { z } from "zod";

/** A time must state its zone, or it would mean something else on each machine. */
export function instant(text: string): Date {
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return new Date(text);
  throw new InvalidArgumentError("Give a time with its zone, such as 2027-01-31T00:00:00Z.");
}

/** A port, as in 4242 or 4242/webhook, a host with one, or a whole URL. */
export function localUrl(text: string): URL {
  const hosted = /^\d+(\/|$)/.test(text) ? `localhost:${text}` : text;
  const whole = hosted.includes("://") ? hosted : `http://${hosted}`;
  if (/^https?:\/\//.test(whole) && URL.canParse(whole)) return new URL(whole);
  throw new InvalidArgumentError("Give a port with a path, such as 4242/webhook, or an http address.");
}
