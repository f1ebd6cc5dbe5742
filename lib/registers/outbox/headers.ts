// Which headers a request to an endpoint may carry: of those that a provider sent, and of the endpoint's own.
import { z } from "zod";
import { HEADER_NAME } from "@/db/formats/mapping/syntax";
import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { unseal } from "@/lib/kernel/sealing";

const MAX_HEADERS = 20;

const OF_THE_CONNECTION =
  /^(?:host|content-length|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|accept-encoding|proxy-.*|quittance-.*)$/;
const OF_THE_MESSAGE = /^(?:content-type|content-encoding|(?:webhook|svix)-(?:id|timestamp|signature))$/;
/** What the proxies and hosts in front of Quittance add. It describes another journey, and may hold their tokens. */
const OF_THE_ROUTE =
  /^(?:forwarded|via|cdn-loop|true-client-ip|trace(?:parent|state)|x-real-ip|x-cloud-trace-context|(?:cf|fly|sec|cloudfront|x-(?:forwarded|original|vercel|amzn|envoy|azure|arr|ms-client|railway|middleware))-.*)$/;
const CREDENTIAL = /^(?:authorization|cookie)$|token|secret|password|api-?key|jwt|assertion/;

export const isPassable = (name: string): boolean =>
  ![OF_THE_CONNECTION, OF_THE_ROUTE, CREDENTIAL].some((pattern) => pattern.test(name));

function faultOf(name: string, value: string): string | undefined {
  if (name.length > 100 || !HEADER_NAME.test(name)) return "is not a header's name";
  if (OF_THE_CONNECTION.test(name) || OF_THE_MESSAGE.test(name)) return "is set by Quittance";
  return /^[!-~](?:[ -~]{0,3998}[!-~])?$/.test(value)
    ? undefined
    : "must be 1 to 4,000 printable ASCII characters, with no space at either end";
}

export const endpointHeaders = z
  .record(z.string(), z.string())
  .superRefine((headers, check) => {
    const names = Object.keys(headers).map((name) => name.toLowerCase());
    if (names.length > MAX_HEADERS) check.addIssue(`must be at most ${MAX_HEADERS}`);
    if (new Set(names).size < names.length) check.addIssue("must not name a header twice");
    for (const [name, value] of Object.entries(headers)) {
      const message = faultOf(name.toLowerCase(), value);
      if (message) check.addIssue({ code: "custom", path: [name], message });
    }
  })
  .describe("Sent with each request. The values are secrets, and are never shown. It replaces all the earlier ones.");

export const headersOf = (ctx: Context, { sealedHeaders }: Endpoint): Record<string, string> =>
  sealedHeaders ? (JSON.parse(unseal(ctx, sealedHeaders)) as Record<string, string>) : {};
