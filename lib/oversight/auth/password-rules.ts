export const MIN_PASSWORD_CHARS = 12;
export const MAX_PASSWORD_CHARS = 128;
