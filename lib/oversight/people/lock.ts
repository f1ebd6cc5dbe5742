import { lockNames } from "@/db/locks";
import type { Transaction } from "@/lib/kernel/context";

/** Changes to who may do what happen one at a time, so that two of them cannot leave no admin between them. */
export const lockPeople = (tx: Transaction): Promise<void> => lockNames(tx.db, ["people"]);
