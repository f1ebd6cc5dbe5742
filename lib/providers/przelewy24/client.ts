import { excerpt } from "@/lib/kernel/text";
import { CallFailed } from "../contract/calls";
import type { ApiAccess } from "../contract/records";
import { refusedBy, request, type ProviderReply } from "../toolkit/call";
import { Fields } from "../toolkit/fields";
import { textOf } from "../toolkit/json";
import { patiently } from "../toolkit/records-calls";
import { fieldsIn } from "./signature";

const TITLE = "Przelewy24";

export const sessionPath = (sessionId: string): string => `/transaction/by/sessionId/${encodeURIComponent(sessionId)}`;

/** The source's own first. The others have their key's name. */
export const pointsOfSale = (access: ApiAccess): (ApiAccess & { name?: string })[] => [
  access,
  ...(access.further ?? []).map((credentials) => ({ ...access, ...credentials })),
];

/** With a body it is a PUT. */
export function send(access: ApiAccess, path: string, body?: string): Promise<ProviderReply> {
  const authorization = `Basic ${Buffer.from(`${access.pointId}:${access.key}`).toString("base64")}`;
  const headers = { authorization, accept: "application/json", ...(body && { "content-type": "application/json" }) };
  return request(access, TITLE, access.baseUrl + path, { method: body ? "PUT" : "GET", headers, body });
}

function detailOf({ status, body }: ProviderReply): string {
  const fields = fieldsIn(body);
  const said = excerpt(fields ? (textOf(fields.error) ?? "no cause") : "a reply that is not its API's", 200);
  return status === 401 ? `${said}. It also answers so if this server's IP address is not entered in its panel` : said;
}

export const refusal = (reply: ProviderReply): CallFailed => refusedBy(TITLE, reply, detailOf(reply));

/** Null if Przelewy24 has no such thing, and undefined for any other reply that is not the one wanted. */
export function fieldsOf({ status, body }: ProviderReply): Fields | null | undefined {
  const fields = fieldsIn(body);
  if (status === 404 && fields) return null;
  return status === 200 && fields ? new Fields(fields) : undefined;
}

/** For a pull: it keeps a steady pace, and waits out passing failures. */
export const read = (access: ApiAccess, path: string): Promise<Fields | null> =>
  patiently<Fields | null>(access, TITLE, async () => {
    try {
      const reply = await send(access, path);
      const value = fieldsOf(reply);
      return value === undefined
        ? { status: reply.status, detail: detailOf(reply), retryAfter: reply.retryAfter }
        : { value };
    } catch (error) {
      if (error instanceof CallFailed)
        return { detail: error.message.replace(/^\S+ (could not be reached: )?|\.$/g, "") };
      throw error;
    }
  });
