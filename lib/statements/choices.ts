// The answers that a person may give about a file. The dashboard offers the same lists.
export const ENCODINGS = [
  "UTF-8",
  "UTF-16LE",
  "UTF-16BE",
  "windows-1250",
  "windows-1251",
  "windows-1252",
  "ISO-8859-1",
  "ISO-8859-2",
  "macintosh",
] as const;
export type Encoding = (typeof ENCODINGS)[number];

export const STATUS_MEANINGS = ["paid", "refunded", "pending", "authorized", "failed", "canceled", "expired"] as const;
export type StatusMeaning = (typeof STATUS_MEANINGS)[number];
