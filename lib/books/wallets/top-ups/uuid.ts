import { id } from "@/lib/kernel/api/fields";

/** The text as a UUID, if it is one. Anyone with access to the provider's account can write metadata. */
export const asUuid = (text: string | null): string | undefined => (text ? id.safeParse(text).data : undefined);
