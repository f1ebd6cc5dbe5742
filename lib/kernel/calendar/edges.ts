// The ends of a range that may be given as days.
import { z } from "zod";
import { startOfDay } from "./days";

const EDGE = "must be an instant such as 2027-01-01T00:00:00Z, or a day such as 2027-01-01";

export const edge = z.union([z.iso.datetime({ offset: true }), z.iso.date()], { error: EDGE });

export const instantOf = (text: string, timeZone: string): Date =>
  text.includes("T") ? new Date(text) : startOfDay(text, timeZone);
