import { ExternalLink } from "lucide-react";

export function ProviderLink({ href }: { href: string }) {
  return (
    <a href={href} target="_blank" rel="noreferrer" className="link inline-flex min-h-6 items-center gap-1">
      Open at the provider
      <ExternalLink className="size-3.5" />
    </a>
  );
}
