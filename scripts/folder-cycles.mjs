// Fails if folders import each other, directly or round a ring. Reads dependency-cruiser's JSON from standard input.
// Its own rule for folders counts a folder's children as part of it, and so misses a ring through one of them.
import path from "node:path";
import { json } from "node:stream/consumers";

const isSource = (file) => /^(components|lib|tools)\//.test(file) && !file.endsWith(".test.ts");

/** For each folder, the folders that it imports, each with one import as an example. */
const imports = new Map();
for (const { source, dependencies } of (await json(process.stdin)).modules.filter(({ source }) => isSource(source))) {
  const from = path.dirname(source);
  const targets = imports.get(from) ?? new Map();
  imports.set(from, targets);
  for (const { resolved } of dependencies)
    if (isSource(resolved) && path.dirname(resolved) !== from)
      targets.set(path.dirname(resolved), `${source} imports ${resolved}`);
}
if (imports.size === 0) throw new Error("No source file was read.");

const cleared = new Set();

function findRing(folder, trail) {
  if (trail.includes(folder)) return [...trail.slice(trail.indexOf(folder)), folder];
  if (cleared.has(folder)) return undefined;
  for (const target of imports.get(folder)?.keys() ?? []) {
    const ring = findRing(target, [...trail, folder]);
    if (ring) return ring;
  }
  cleared.add(folder);
  return undefined;
}

for (const folder of imports.keys()) {
  const ring = findRing(folder, []);
  if (!ring) continue;
  const steps = ring.slice(1).map((to, index) => `  ${imports.get(ring[index]).get(to)}`);
  console.error(["These folders form a cycle:", ...steps].join("\n"));
  process.exit(1);
}
