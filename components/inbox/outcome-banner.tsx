import { statusTone } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { outcomeOf } from "./outcome";
import type { Notification } from "./use-notification";

export function OutcomeBanner({ notification }: { notification: Notification }) {
  const { sentence, note } = outcomeOf(notification);
  const exception = notification.state === "exception" ? notification.openExceptions[0] : undefined;
  return (
    <Banner
      role="status"
      tone={statusTone(notification.state)}
      title={sentence}
      action={exception && <ButtonLink href={`/exceptions/${exception.id}`}>Open the exception</ButtonLink>}
    >
      {note && <p>{note}</p>}
      {exception && <p>{exception.owner.name} owns it.</p>}
    </Banner>
  );
}
