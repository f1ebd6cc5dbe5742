import { api, type Outputs } from "@/components/api/client";

export type Health = Outputs["rejections"]["health"];

export const healthQuery = (slug: string) => api.rejections.health.queryOptions({ input: { slug } });

/** True if a source's latest request failed, or the provider is still retrying one that did. */
export const needsMending = ({ rejecting, rejections: { givesUpAt, lastDay, sinceVerified } }: Health) =>
  rejecting || givesUpAt !== null || (lastDay > 0 && sinceVerified > 0);

export const hasBanner = (health: Health) => needsMending(health) || health.rejections.givenUp > 0;
