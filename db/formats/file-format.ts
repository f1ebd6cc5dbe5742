import { z } from "zod";
import { ENCODINGS } from "./encodings";

/** A person's answers about how a file is written. Whatever is left out is worked out from the file. */
export const fileFormat = z.strictObject({
  decimalMark: z.enum([".", ","]).optional(),
  dateOrder: z.enum(["day_first", "month_first"]).optional(),
  encoding: z.enum(ENCODINGS).optional(),
});

export type FileFormat = z.infer<typeof fileFormat>;
