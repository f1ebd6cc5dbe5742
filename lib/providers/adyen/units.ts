import { currencyDigits } from "@/lib/kernel/money/currencies";

const UNLIKE_ISO: Record<string, number> = { CLP: 2, ISK: 2, CVE: 0, IDR: 0 };

export const adyenDigits = (currency: string): number => UNLIKE_ISO[currency] ?? currencyDigits(currency);
