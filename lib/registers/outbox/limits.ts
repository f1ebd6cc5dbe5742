/** Counts stop here, so that a page costs the same beside any backlog. */
export const COUNT_LIMIT = 10_000;
export const MAX_RATE_LIMIT = 1000;
/** As the default of the column `endpoints.max_in_flight`. */
export const DEFAULT_IN_FLIGHT = 32;
export const MAX_IN_FLIGHT = 1000;
export const MAX_REPLY_BYTES = 16 * 1024;
