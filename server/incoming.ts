import type { Readable } from "node:stream";
import type { Headers } from "@/lib/kernel/http";

/** A request, whether it came through Node's server or a Next route handler. */
export interface Incoming {
  method: string;
  /** The path and the query. */
  url: string;
  headers: Headers;
  body: Readable;
}
