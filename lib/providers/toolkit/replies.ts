import type { Reply } from "@/lib/kernel/http";
import type { HandlerReply } from "../contract/sender";

export const plainReply = (body: string, status = 200): Reply => ({
  status,
  headers: { "content-type": "text/plain" },
  body,
});

/** The rule of a provider that takes any 2xx reply as an acknowledgement. */
export const anySuccess = (): undefined => undefined;

export function onlyOkOrAccepted({ status, contentType = "", body }: HandlerReply): string | undefined {
  const isOk = status === 200 && /^text\/plain\s*(;|$)/i.test(contentType) && body.trim() === "OK";
  if (isOk || (status === 202 && body === "")) return undefined;
  return "200 with the text/plain body OK, or 202 with no body, acknowledges";
}
