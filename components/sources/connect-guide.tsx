import type { Provider } from "@/components/lookups/use-providers";
import { Badge } from "@/components/ui/badge";
import { CopyBlock, CopyButton } from "@/components/ui/copy";

/** What to do at the provider's end. */
export function ConnectGuide({ provider: { guide }, url }: { provider: Provider; url: string }) {
  return (
    <>
      <CopyBlock value={url} label="the source's URL" />
      <ol className="flex list-decimal flex-col gap-1 pl-5 marker:text-muted">
        {guide.steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
      {guide.events.length > 0 && (
        <div>
          <div className="flex items-center gap-1 font-medium">
            Events to subscribe to
            <CopyButton value={guide.events.join("\n")} label="Copy the events" />
          </div>
          <ul className="mt-1 flex flex-wrap gap-1">
            {guide.events.map((event) => (
              <li key={event} className="max-w-full truncate">
                <Badge>{event}</Badge>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
