// The encodings that a person may name for a file. The dashboard offers the same list.
export const ENCODINGS = [
  "UTF-8",
  "UTF-16LE",
  "UTF-16BE",
  "windows-1250",
  "windows-1251",
  "windows-1252",
  "ISO-8859-1",
  "ISO-8859-2",
  "CP852",
  "macintosh",
] as const;
export type Encoding = (typeof ENCODINGS)[number];
