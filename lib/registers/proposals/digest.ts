import { z } from "zod";
import { shortHash } from "@/lib/kernel/text";
import type { Posting } from "./kind";

export const digestField = z.string().max(100).optional();

/** Names an effect by what it moves. Its time is left out, since that is often the time of approval. */
export const digestOf = (effect: Posting[]): string =>
  shortHash(
    effect
      .map(({ kind, debit, credit, amount, currency }) => [kind, debit, credit, amount, currency].join(" "))
      .sort()
      .join("\n"),
  );
