import { toDecimal, toMicros } from "@/db/micros";
import { minorUnit } from "@/lib/kernel/money/amount";
import type { WireRequest } from "../contract/sender";

export const jsonRequest = (payload: object, headers: Record<string, string> = {}, indent = 0): WireRequest => ({
  headers: { "content-type": "application/json", ...headers },
  body: Buffer.from(JSON.stringify(payload, null, indent)),
});

export const withDigits = (amount: string, digits: number): string => toDecimal(toMicros(amount), digits);

export const inMinorUnits = (amount: string, digits: number): number => Number(toMicros(amount) / minorUnit(digits));
