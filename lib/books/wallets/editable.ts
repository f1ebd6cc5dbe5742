import type { z } from "zod";
import type { walletView } from "./view";

/** A wallet's settings as they are sent, where a cap that follows the target is null. */
export const editableSettings = ({ floor, spendingLimit, graceDays, topUp }: z.infer<typeof walletView>) => ({
  floor,
  spendingLimit,
  graceDays,
  topUp: {
    enabled: topUp?.enabled ?? false,
    source: topUp && !topUp.simulated ? topUp.source : undefined,
    customer: topUp?.customer,
    paymentMethod: topUp?.paymentMethod,
    floor,
    target: topUp?.target,
    dailyCap: topUp?.ownCaps.daily ? topUp.dailyCap : null,
    monthlyCap: topUp?.ownCaps.monthly ? topUp.monthlyCap : null,
  },
});
