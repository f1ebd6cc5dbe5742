"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";

/** A source's rejections and failed notifications, which a mended mapping may now accept. */
export function UnfinishedWork({ slug }: { slug: string }) {
  const input = { source: slug, limit: 1 };
  const failed = useQuery(api.notifications.list.queryOptions({ input: { ...input, state: "exception" } }));
  const rejected = useQuery(api.rejections.list.queryOptions({ input }));
  return (
    <>
      {Boolean(rejected.data?.data.length) && (
        <Banner
          tone="warning"
          title="Some requests were rejected"
          action={<ButtonLink href={`/rejections?source=${slug}`}>Verify them again</ButtonLink>}
        >
          Choose one as the sample to see why. Once the mapping is saved they can be admitted.
        </Banner>
      )}
      {Boolean(failed.data?.data.length) && (
        <Banner tone="warning" title="Some notifications ended as exceptions">
          Choose one as the sample, and correct the mapping. Saving it books all that it can then read.
        </Banner>
      )}
    </>
  );
}
