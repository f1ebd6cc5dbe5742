// Fits the script that pg_restore writes to the server that is to run it. Rows pass through untouched.

/** pg_restore turns off every time limit that its own version has, and an older server refuses those that it lacks. */
const TIME_LIMIT = /^SET (\w+_timeout) = 0;$/;
const unlimited = (name: string) => `select set_config(name, '0', false) from pg_settings where name = '${name}';`;

/** Lines are read as Latin-1, which gives every byte back as it was. */
const asRead = (text: string) => Buffer.from(text).toString("latin1");

/** The schemas are as SQL writes them. */
export interface Move {
  from: string;
  to: string;
  names: Set<string>;
}

function mover({ from, to, names }: Move): (line: string) => string {
  const qualified = new RegExp(`(?<![\\w"])${asRead(from).replace(/[^\w]/g, "\\$&")}\\.("?(\\w+))`, "g");
  // Text such as the setting 'quittance.uncounted' only looks like a name in a schema.
  return (line) =>
    line.replace(qualified, (whole, written: string, name: string) =>
      names.has(name) ? `${asRead(to)}.${written}` : whole,
    );
}

export async function* fitScript(script: AsyncIterable<Buffer>, move: Move): AsyncGenerator<Buffer> {
  const moved = mover(move);
  let isInRows = false;
  function fit(line: string): string {
    if (isInRows) {
      isInRows = line !== "\\.";
      return line;
    }
    isInRows = line.startsWith("COPY ") && line.endsWith(" FROM stdin;");
    const limit = TIME_LIMIT.exec(line)?.[1];
    return limit ? unlimited(limit) : moved(line);
  }

  let unfinished = "";
  for await (const chunk of script) {
    const [first = "", ...others] = chunk.toString("latin1").split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? "";
    if (lines.length > 0) yield Buffer.from(`${lines.map(fit).join("\n")}\n`, "latin1");
  }
  yield Buffer.from(`${unfinished}\n`, "latin1");
}
