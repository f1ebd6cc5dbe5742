/** A request that cannot be carried out. Its message names the cause, and is shown to the caller. */
export class Refusal extends Error {
  constructor(
    readonly status: 400 | 401 | 402 | 403 | 404 | 409 | 410 | 413 | 422 | 429 | 500 | 502 | 503,
    message: string,
    /** For a caller that can mend its request with it, such as the columns of a file that needs a mapping. */
    readonly details?: unknown,
  ) {
    super(message);
  }
}

export function found<T>(record: T | null | undefined, noun: string): T {
  if (record === null || record === undefined) throw new Refusal(404, `There is no such ${noun}.`);
  return record;
}
