import type { Duty } from "@/lib/worker/duty";

export const ledgerDuties: Duty[] = [];
