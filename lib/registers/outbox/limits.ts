/** Counts stop here, so that a page costs the same beside any backlog. */
export const COUNT_LIMIT = 10_000;
