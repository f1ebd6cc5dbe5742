import { DrizzleQueryError } from "drizzle-orm";
import pino, { type DestinationStream, type Logger } from "pino";

export type { Logger };

const MAX_CAUSE_DEPTH = 4;

interface LoggedError {
  type: string;
  message: string;
  code?: string;
  stack?: string;
  cause?: LoggedError;
}

/** An error's message without the query parameters, which hold payloads and secrets, that Drizzle appends to it. */
export function errorMessage(error: unknown): string {
  if (error instanceof DrizzleQueryError && error.cause) return errorMessage(error.cause);
  // Connecting to a name with several addresses fails with an empty message and one error for each.
  if (error instanceof AggregateError && !error.message) return errorMessage(error.errors[0]);
  return (error instanceof Error ? error.message : String(error)).replace(/\nparams: .*/s, "");
}

/** Copies named fields only: a driver's error also carries the parameters and the failing row. */
function serializeError(error: unknown, depth = 0): LoggedError {
  const message = errorMessage(error);
  if (!(error instanceof Error)) return { type: typeof error, message };
  return {
    type: error.name,
    message,
    code: "code" in error ? String(error.code) : undefined,
    stack: error.stack?.replace(error.message, () => message),
    cause: error.cause && depth < MAX_CAUSE_DEPTH ? serializeError(error.cause, depth + 1) : undefined,
  };
}

let output: DestinationStream | undefined;

/** Lines logged while a write is in flight share the next one, so intake never waits for the log. */
export function standardOutput(): DestinationStream {
  output ??= pino.destination({ sync: false });
  return output;
}

/** Writes JSON lines. */
export function createLogger(level: string, destination = standardOutput()): Logger {
  return pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: (error: unknown) => serializeError(error) },
      hooks: {
        // Given no message, pino would copy the error's own, parameters and all.
        logMethod(args, write) {
          const [first]: unknown[] = args;
          const hasError = first instanceof Error || (first instanceof Object && "err" in first);
          if (hasError && args.length === 1) write.call(this, first, "failed");
          else write.apply(this, args);
        },
      },
    },
    destination,
  );
}
