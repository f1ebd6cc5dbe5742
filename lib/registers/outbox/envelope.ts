export const ORIGINAL_TYPE = "notification.received";
export const TEST_TYPE = "endpoint.test";

/** A message's body. `at` is when the change was recorded; the time of sending travels in a header. */
export const envelope = (type: string, at: Date, revision: number, data: object): string =>
  JSON.stringify({ type, timestamp: at, data: { ...data, revision } });
