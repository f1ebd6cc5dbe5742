"use client";

import type { ComponentProps } from "react";
import { api, type Inputs } from "@/components/api/client";
import { useList } from "@/components/api/use-list";
import { ModeBadge } from "@/components/ui/badge";
import { DataList } from "@/components/ui/list/data-list";
import { PhoneLine } from "@/components/ui/list/phone-line";
import type { Column } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { MessageBadge, MessageProgress } from "./message-progress";
import type { Message } from "./types";

const ENDPOINT: Column<Message> = {
  header: "Endpoint",
  width: 120,
  hideBelow: "lg",
  cell: ({ endpoint }) => (
    <>
      <ModeBadge mode={endpoint.mode} /> {endpoint.name}
    </>
  ),
};

const COLUMNS: Column<Message>[] = [
  {
    header: "Type",
    width: 220,
    cell: ({ type, about, createdAt }) => (
      <>
        <span title={type}>{type}</span>
        <PhoneLine about={about} at={createdAt} />
      </>
    ),
  },
  { header: "State", width: 125, cell: (message) => <MessageBadge message={message} /> },
  {
    header: "About",
    width: 148,
    hideBelow: "md",
    cell: ({ about }) => (
      <span className="font-mono text-xs" title={about ?? undefined}>
        {about}
      </span>
    ),
  },
  ENDPOINT,
  {
    header: "Progress",
    hideBelow: "sm",
    cell: (message) => (
      <span className="text-muted" title={message.lastFailure ?? undefined}>
        {message.lastFailure && <span className="text-ink">{message.lastFailure} </span>}
        <MessageProgress message={message} />
      </span>
    ),
  },
  {
    header: "Written",
    width: 105,
    align: "right",
    hideBelow: "md",
    cell: ({ createdAt }) => <Time value={createdAt} />,
  },
];

type MessageListProps = { input: Inputs["messages"]["list"] } & Pick<
  ComponentProps<typeof DataList>,
  "empty" | "filters" | "toolbar" | "embedded"
>;

export function MessageList({ input, ...rest }: MessageListProps) {
  const list = useList(api.messages.list, input);
  const columns = COLUMNS.filter((column) => column !== ENDPOINT || !input.endpoint);
  return <DataList label="Messages" list={list} columns={columns} href={({ id }) => `/messages/${id}`} {...rest} />;
}
