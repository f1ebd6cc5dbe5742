// What `pg_restore --list` says a backup holds, and which of that is Quittance's.
import { LANDMARK_TABLE } from "@/db/home";

export interface Contents {
  /** The schema that the tables were in. */
  schema: string;
  /** The lines of the list that a restore takes. */
  list: string;
  /** The tables, sequences and functions among them. */
  names: Set<string>;
}

const ENTRY = /^\d+; \d+ \d+ /;
const PARTS_OF_A_TABLE = new Set(["TABLE DATA", "DEFAULT", "CONSTRAINT", "CHECK CONSTRAINT", "FK CONSTRAINT"]);
const OBJECTS = new Set(["TABLE", "VIEW", "INDEX", "FUNCTION", "TYPE", "STATISTICS"]);

function isOwn(kind: string, [name = "", second = ""]: string[], own: Set<string>): boolean {
  if (kind === "TRIGGER") return own.has(name) && own.has(second);
  // PostgreSQL names a column's sequence after its table.
  if (kind.startsWith("SEQUENCE"))
    return own.has(name) || (name.endsWith("_seq") && [...own].some((table) => name.startsWith(`${table}_`)));
  return (OBJECTS.has(kind) || PARTS_OF_A_TABLE.has(kind)) && own.has(name);
}

/** A backup may also hold the host's own functions, and one from 0.1.0 its schemas and tables. */
export function ownContents(listing: string, own: Set<string>): Contents {
  const entries = listing.split("\n").filter((line) => ENTRY.test(line));
  const landmark = new RegExp(`${ENTRY.source}TABLE (?!DATA )(.+?) ${LANDMARK_TABLE} `);
  const schema = entries.map((line) => landmark.exec(line)?.[1]).find(Boolean);
  if (!schema) throw new Error("The file is not a backup of Quittance.");

  const taken = entries.flatMap((line) => {
    const [kind = "", ...rest] = line.replace(ENTRY, "").split(` ${schema} `);
    const words = rest.join(` ${schema} `).split(/[ (]/);
    return isOwn(kind, words, own) ? { line, kind, name: words[0] ?? "" } : [];
  });
  return {
    schema,
    list: taken.map(({ line }) => `${line}\n`).join(""),
    names: new Set(taken.filter(({ kind }) => kind !== "TRIGGER").map(({ name }) => name)),
  };
}
