import type { Sql } from "postgres";
import type { Context } from "@/lib/kernel/context";

const nodesOf = (node) => [node, ...(node.Plans ?? []).flatMap(nodesOf)];

/** The statements that the product sends during `work`. From then on it does without its prepared pool. */
export async function recordStatements({ client, pools }: Context, work: () => Promise<unknown>) {
  pools.prepared.database = () => undefined;
  const clients = [client, pools.reserved.client, pools.readers.client];
  const statements = [];
  for (const { options } of clients)
    options.debug = (_connection, text, parameters) => statements.push({ text, parameters: [...parameters] });
  try {
    await work();
  } finally {
    for (const { options } of clients) options.debug = false;
  }
  return statements;
}

/** Runs the first statement that matches again, and says how it reached `table` and how many of its rows it read. */
export async function explainReads(sql: Sql, statements, pattern: RegExp, table: string) {
  const statement = statements.find(({ text }) => pattern.test(text));
  if (!statement) throw new Error(`No statement matches ${pattern}.`);
  const [row] = await sql.unsafe(`explain (analyze, format json) ${statement.text}`, statement.parameters);
  const scans = nodesOf(row["QUERY PLAN"][0].Plan).filter(
    (node) => node["Relation Name"] === table && node["Node Type"].endsWith("Scan"),
  );
  const paths = scans.flatMap((scan) =>
    scan["Node Type"] === "Bitmap Heap Scan"
      ? nodesOf(scan).flatMap((node) => node["Index Name"] ?? [])
      : (scan["Index Name"] ?? scan["Node Type"]),
  );
  const rowsOf = (scan) => (scan["Actual Rows"] + (scan["Rows Removed by Filter"] ?? 0)) * scan["Actual Loops"];
  return { paths: [...new Set(paths)].sort(), rows: scans.reduce((sum, scan) => sum + rowsOf(scan), 0) };
}

/**
 * Adds `count` copies of the table's first row that meets `where`. `changes` gives columns as SQL, in which `n` is the
 * copy's number. The statistics stay as they are until the test itself runs `analyze`.
 */
export async function copyRow(sql: Sql, table: string, where: string, count: number, changes: Record<string, string>) {
  const pairs = Object.entries(changes).map(([column, value]) => `'${column}', ${value}`);
  await sql.unsafe(`
    alter table ${table} set (autovacuum_enabled = false);
    insert into ${table} overriding system value
    select copy.* from (select original from ${table} original where ${where} limit 1) first, generate_series(1, ${count}) n,
      json_populate_record(first.original, json_build_object(${pairs.join(", ")})) copy`);
}
