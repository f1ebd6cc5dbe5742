import type { Inputs, Outputs } from "@/components/api/client";

export type Run = Outputs["reconciliations"]["get"];
export type Summary = NonNullable<Run["summary"]>;
export type Gap = Outputs["gaps"]["list"]["data"][number];
export type GapSelection = Omit<Inputs["gaps"]["accept"], "reason" | "evidence" | "fileId">;
export type Mapping = NonNullable<Run["mapping"]>;
export type FilePreview = Outputs["reconciliations"]["previewFile"];
