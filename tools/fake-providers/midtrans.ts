// Midtrans's status call. It reports most errors with HTTP 200, and their code in the body.
import type { SimulatedObject } from "@/lib/providers/sampling/official";
import { simulatedApi } from "./api-replies";

const error = (code: number, message: string) => ({
  status: 200,
  body: { status_code: String(code), status_message: message },
});

/** The server key both signs and opens the API. The last of `objects` under an id is how that transaction stands. */
export function midtransAccount({ secret }: { secret: string }) {
  const objects: SimulatedObject[] = [];
  const api = simulatedApi(({ pathname }, { headers }) => {
    if (headers.authorization !== `Basic ${Buffer.from(`${secret}:`).toString("base64")}`)
      return error(401, "Unknown Merchant server_key/id");
    const id = /^\/v2\/([^/]+)\/status$/.exec(pathname)?.[1];
    const held = objects.findLast((one) => one.id === id);
    return held ? { status: 200, body: held.state } : error(404, "Transaction doesn't exist.");
  });
  return Object.assign(api, { objects, credentials: { key: secret } });
}
