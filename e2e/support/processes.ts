import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const QUITTANCE = [process.execPath, path.join(ROOT, "bin/quittance.mjs")];
