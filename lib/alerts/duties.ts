import type { Duty } from "@/lib/worker/duty";

export const alertDuties: Duty[] = [];
