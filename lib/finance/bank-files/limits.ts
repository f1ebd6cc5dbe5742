/** For a file as uploaded, and for an archive once it is unpacked. */
export const MAX_BANK_FILE_MIB = 256;
export const MAX_BANK_FILE_BYTES = MAX_BANK_FILE_MIB * 1024 * 1024;
export const MAX_LINES = 500_000;
/** Statements or pages in one file. */
export const MAX_PARTS = 50_000;
export const MAX_ARCHIVED_FILES = 2000;
/** No bank writes a field this long. A line's text is cut to `MAX_TEXT_CHARS`. */
export const MAX_FIELD_CHARS = 100_000;
export const MAX_TEXT_CHARS = 2000;
