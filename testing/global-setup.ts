import { createScratchCluster } from "@/tools/scratch/cluster";

/** Gives vitest and Playwright a PostgreSQL server: the one in QUITTANCE_TEST_DATABASE_URL, else a throwaway one. */
export default async function provideDatabaseServer() {
  if (process.env.QUITTANCE_TEST_DATABASE_URL) return;
  const cluster = await createScratchCluster();
  process.env.QUITTANCE_TEST_DATABASE_URL = cluster.databaseUrl;
  return () => cluster.remove();
}
