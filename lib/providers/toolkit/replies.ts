import type { Reply } from "@/lib/kernel/http";

export const plainReply = (body: string, status = 200): Reply => ({
  status,
  headers: { "content-type": "text/plain" },
  body,
});
