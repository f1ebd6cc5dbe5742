import { ShownOnce } from "@/components/ui/copy";

export function SigningSecret({ secret }: { secret: string }) {
  return (
    <div className="flex flex-col gap-2">
      <p>
        <strong className="font-medium">Copy the signing secret now: it is not shown again.</strong> Your app verifies
        each message with it, using any Standard Webhooks library.
      </p>
      <ShownOnce value={secret} label="Signing secret" />
    </div>
  );
}
