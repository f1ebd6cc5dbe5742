import { onTestFinished } from "vitest";
import { serveOnLoopback } from "@/tools/scratch/loopback";

/** A server on loopback that lives as long as the test. Gives its address. */
export async function serve(listener) {
  const server = await serveOnLoopback(listener);
  onTestFinished(() => server.close());
  return server.url;
}
