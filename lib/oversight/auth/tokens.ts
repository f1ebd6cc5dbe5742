import { hash, randomBytes } from "node:crypto";

export const newToken = (): string => randomBytes(32).toString("base64url");

/** Keys and links are long and random, so a quick hash hides them as well as a slow one would. */
export const hashToken = (token: string): Buffer => hash("sha256", token, "buffer");
