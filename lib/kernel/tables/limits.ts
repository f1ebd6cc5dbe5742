/** The limit for a file as uploaded, and for a workbook once it is unpacked. */
export const MAX_STATEMENT_MIB = 1024;
export const MAX_STATEMENT_BYTES = MAX_STATEMENT_MIB * 1024 * 1024;
export const MAX_ROW_CHARS = 1_000_000;
export const MAX_COLUMNS = 1000;
/** The header must be among this many rows that are not empty. */
export const MAX_TITLE_ROWS = 100;
/** The encoding and the separator are told from this much of a file's start. */
export const HEAD_BYTES = 64 * 1024;
/** Intake gets its turn after each slice. A larger one's rows would also outlive young garbage collections. */
export const SLICE_BYTES = 16 * 1024;
