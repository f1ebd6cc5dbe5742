import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { root } from "./run.mjs";

/** The source files under some folders, as paths from the project's root. */
export function sourceFiles(...folders) {
  return folders
    .filter((folder) => existsSync(path.join(root, folder)))
    .flatMap((folder) => readdirSync(path.join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith(".test.ts"))
    .map((entry) => path.relative(root, path.join(entry.parentPath, entry.name)));
}

/** By content, since a checkout or a copy changes the times of files that are the same. */
export function fingerprint(files) {
  const hash = createHash("sha256");
  for (const file of [...new Set(files)].sort()) hash.update(`${file}\0`).update(readFileSync(path.join(root, file)));
  return hash.digest("hex");
}

/** What an output folder was built from. It is written last, and a build empties the folder first. */
export function readStamp(folder) {
  const file = path.join(root, folder, "built-from");
  return existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
}

export function writeStamp(folder, ...fingerprints) {
  writeFileSync(path.join(root, folder, "built-from"), fingerprints.join("\n"));
}
