export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const later = (from: Date, byMs: number): Date => new Date(from.getTime() + byMs);

/** The wait after a failed try: about 1, 3, 9 and 27 seconds, and so on up to an hour. Jitter keeps a crowd apart. */
export const backoffMs = (tries: number): number =>
  Math.min(SECOND_MS * 3 ** (tries - 1) * (0.75 + Math.random() / 2), HOUR_MS);
