import { Check } from "lucide-react";
import { useMe } from "@/components/api/me";
import { ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import type { Overview } from "./overview";

export function FirstSteps({ started, outbox }: Overview) {
  const isAdmin = useMe().can("admin");
  const steps = [
    {
      title: "Add a source",
      text: "One provider account, with the URL to paste there. Choose test mode to try it without a provider.",
      done: started.source,
      href: "/sources/new",
      action: "Add a source",
    },
    {
      title: "Receive a notification",
      text: "A test source has a button that sends signed sample traffic.",
      done: started.notification,
      href: "/sources",
      action: "Open sources",
    },
    {
      title: "Pass payments on to your app",
      text: "Optional. An endpoint gets one signed stream of messages, whatever the provider.",
      done: outbox.endpoints > 0,
      href: "/endpoints",
      action: "Open endpoints",
    },
  ];
  const next = steps.find(({ done }) => !done);
  return (
    <Section title="Nothing has come in yet" description={!isAdmin && "An admin has to connect a provider first."}>
      <ol className="card max-w-3xl divide-y">
        {steps.map((step, index) => (
          <li key={step.href} className="flex flex-wrap items-center gap-x-3.5 gap-y-2 p-4">
            <span className="flex size-7 items-center justify-center rounded-full bg-subtle font-medium">
              {step.done ? <Check role="img" aria-label="Done" className="text-success" /> : index + 1}
            </span>
            <div className="min-w-0 flex-1 basis-56">
              <p className="font-medium">{step.title}</p>
              <p className="text-muted">{step.text}</p>
            </div>
            {isAdmin && step === next && (
              <ButtonLink href={step.href} variant="primary">
                {step.action}
              </ButtonLink>
            )}
          </li>
        ))}
      </ol>
    </Section>
  );
}
