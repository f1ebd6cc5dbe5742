import type { Reply } from "./provider";

export const plainReply = (body: string, status = 200): Reply => ({
  status,
  headers: { "content-type": "text/plain" },
  body,
});
