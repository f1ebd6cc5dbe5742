// The least that durable intake can do: it commits each request's bytes in groups, to a table with no index.
// It verifies nothing, tells no repeat from a new one, and books nothing.
import postgres from "postgres";
import { groupCommit } from "@/lib/kernel/group-commit";
import { loadSettings } from "@/lib/kernel/settings";
import { GROUP_LIMITS } from "./intake-design";
import { serveHooks } from "./serve";

const settings = loadSettings(process.env);
const sql = postgres(settings.databaseUrl, { max: 1 });
// Compressing costs more time than it saves.
await sql.unsafe(`
  create table requests (slug text not null, headers text not null, body bytea not null);
  alter table requests alter body set storage external, set (toast_tuple_target = 8160)`);

const store = groupCommit<{ slug: string; headers: string; body: Buffer }, null>({
  ...GROUP_LIMITS,
  async write(items) {
    const lines = (field: "slug" | "headers") => items.map((item) => item[field]).join("\n");
    const bodies = items.map(({ body }) => body);
    await sql`
      insert into requests
      select slug, headers,
        substring(${Buffer.concat(bodies)}::bytea from (sum(size) over (rows unbounded preceding))::integer - size + 1 for size)
      from unnest(
        string_to_array(${lines("slug")}, chr(10)), string_to_array(${lines("headers")}, chr(10)),
        string_to_array(${bodies.map(({ length }) => length).join()}, ',')::integer[]
      ) as given(slug, headers, size)`;
    return items.map(() => null);
  },
});

await serveHooks(settings.port, (slug, { headers, body }) => store({ slug, headers: JSON.stringify(headers), body }));
