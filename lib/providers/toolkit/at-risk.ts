import { InvalidData } from "../contract/provider";

type Money = NonNullable<InvalidData["atRisk"]>;

/** Runs `read`. If the data is invalid but its amount can still be read, the exception says how much is at stake. */
export function statingRisk<T>(read: () => T, money: () => Money | undefined): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof InvalidData) error.atRisk = ifReadable(money);
    throw error;
  }
}

function ifReadable(money: () => Money | undefined): Money | undefined {
  try {
    return money();
  } catch (error) {
    if (error instanceof InvalidData) return undefined;
    throw error;
  }
}
