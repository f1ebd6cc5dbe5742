const ISO_INSTANT = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)$/i;
const LATEST_MS = Date.UTC(9999, 0, 1);

export const fromMilliseconds = (ms: number): Date | undefined =>
  ms >= 0 && ms < LATEST_MS ? new Date(ms) : undefined;

export const fromSeconds = (value: unknown): Date | undefined =>
  typeof value === "number" || (typeof value === "string" && /^\d{1,12}(?:\.\d{1,9})?$/.test(value))
    ? fromMilliseconds(Number(value) * 1000)
    : undefined;

/** A time without an offset is not read: it would depend on this machine's zone. */
export const fromIso = (value: unknown): Date | undefined =>
  typeof value === "string" && ISO_INSTANT.test(value) ? fromMilliseconds(Date.parse(value)) : undefined;

export const secondsOf = (time: Date): number => Math.floor(time.getTime() / 1000);
