import type { Outputs } from "@/components/api/client";

export type Endpoint = Outputs["endpoints"]["get"];
export type Reply = Outputs["endpoints"]["test"];
export type Message = Outputs["messages"]["list"]["data"][number];
export type MessageDetail = Outputs["messages"]["get"];
export type Missed = Outputs["endpoints"]["missed"]["data"][number];
