import { z } from "zod";
import { balanceMovement } from "./facts";

/** What a movement was before a statement corrected it, and the reconciliations that it then rested on. */
export const earlierFigure = balanceMovement
  .pick({ kind: true, amount: true, currency: true, at: true })
  .extend({ listedBy: z.array(z.string()).nullable() });
export type EarlierFigure = z.infer<typeof earlierFigure>;
