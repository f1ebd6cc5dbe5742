/** Reads a `datetime-local` field. Left empty, it gives a time before every message. */
export const toInstant = (typed: string, utc: boolean) => new Date(typed ? `${typed}${utc ? "Z" : ""}` : 0);
