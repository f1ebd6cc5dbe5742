import { DrizzleQueryError } from "drizzle-orm";

const driverError = (error: unknown): unknown => (error instanceof DrizzleQueryError ? error.cause : error);

function field(error: unknown, name: string): string {
  const value: unknown = Reflect.get(Object(driverError(error)) as object, name);
  return typeof value === "string" ? value : "";
}

/** A deadlock or a serialization failure: the same work succeeds when it is tried again. */
export const isContention = (error: unknown): boolean => ["40P01", "40001"].includes(field(error, "code"));

/** Another transaction held a lock for longer than this one would wait. */
export const isLockTimeout = (error: unknown): boolean => field(error, "code") === "55P03";

/** A statement ran, or waited, for longer than it may. */
export const isOverdue = (error: unknown): boolean => ["57014", "QUERY_TIMEOUT"].includes(field(error, "code"));

const OUTAGE_CODE = /^(08...|57P0.|53[123]00|25P03|25006|QUEUE_TIMEOUT|CONNECT(ION)?_\w+|E[A-Z_]{3,})$/;

/** The database cannot be reached or cannot write, which says nothing about the record at hand. */
export const isOutage = (error: unknown): boolean => {
  const code = field(error, "code");
  return OUTAGE_CODE.test(code) && !code.startsWith("ERR_");
};
