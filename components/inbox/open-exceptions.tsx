import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import type { Notification } from "./use-notification";

export function OpenExceptions({ exceptions }: { exceptions: Notification["openExceptions"] }) {
  return exceptions.map(({ id, cause, owner }) => (
    <Banner
      key={id}
      tone="danger"
      title={`An open exception, owned by ${owner.name}`}
      action={<ButtonLink href={`/exceptions/${id}`}>Open the exception</ButtonLink>}
    >
      {cause}
    </Banner>
  ));
}
