// The model counts in whole cents.

export const decimal = (cents: number): string => (cents / 100).toFixed(2);

export function cents(amount: string | null | undefined): number {
  if (amount === null || amount === undefined) return 0;
  if (!/^-?\d+(\.\d\d?0*)?$/.test(amount)) throw new Error(`${amount} is no whole number of cents.`);
  return Math.round(Number(amount) * 100);
}

export const sum = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((total, item) => total + of(item), 0);
