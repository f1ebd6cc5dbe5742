import type { Mode } from "@/db/columns";

/** Written again here, since `db/columns` would bring the ORM into the browser. */
export const MODES = ["live", "test"] as const satisfies Mode[];
