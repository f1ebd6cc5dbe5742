import { formatDuration } from "@/components/ui/format";
import type { Reply } from "./types";

export const describeReply = ({ status, contentType, durationMs }: Reply) =>
  [status && `HTTP ${status}`, contentType, formatDuration(durationMs)].filter(Boolean).join(" · ");

export function ReplyBody({ text }: { text: string }) {
  return (
    <pre
      role="group"
      aria-label="Reply"
      tabIndex={0}
      className="max-h-40 overflow-y-auto rounded-md bg-subtle px-2.5 py-1.5 font-mono text-xs whitespace-pre-wrap text-ink wrap-anywhere"
    >
      {text}
    </pre>
  );
}
