/** Under plain `next start`, checks the settings and migrates at start, not at the first request. */
export async function register() {
  if (process.env.NEXT_RUNTIME !== "nodejs" || process.env.QUITTANCE_PACKAGED) return;
  await (await import("@/server/next-routes")).startAlone();
}
