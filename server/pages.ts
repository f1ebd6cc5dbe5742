import type { RequestListener } from "node:http";
import path from "node:path";
import next from "next";
import type { Settings } from "@/lib/settings";

/** Serves the dashboard from the build that ships beside this file's folder. */
export async function loadPages({ host, port }: Settings): Promise<RequestListener> {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  // Tells instrumentation.ts that the database is prepared already.
  process.env.QUITTANCE_PACKAGED = "1";
  const app = next({ dir: path.dirname(import.meta.dirname), hostname: host, port });
  // Next reports on its start whatever it is told, and standard output is for the log's JSON lines only.
  const { log } = console;
  console.log = () => undefined;
  await app.prepare().finally(() => (console.log = log));
  const handle = app.getRequestHandler();
  return (request, response) => void handle(request, response).catch(() => response.destroy());
}
