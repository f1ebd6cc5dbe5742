import type { Context } from "@/lib/context";
import type { Effects } from "@/lib/effects";
import type { PaymentChange } from "@/lib/payments/change";

export async function allocateToInvoices(_tx: Context, _changes: PaymentChange[], _effects: Effects): Promise<void> {}
