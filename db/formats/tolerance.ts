import { z } from "zod";

export const toleranceSeconds = z
  .int()
  .min(0)
  .max(30 * 86_400)
  .default(300)
  .meta({ title: "Tolerance in seconds", description: "How old a signature may be on arrival; 0 accepts any age." });
