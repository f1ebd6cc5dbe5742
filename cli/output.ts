export interface OutputOptions {
  json?: boolean;
}

/** A command's result goes to standard output, and everything else to standard error. */
export function report({ json }: OutputOptions, result: unknown, text: string): void {
  console.log(json ? JSON.stringify(result, null, 2) : text);
}

let lastProgress = "";

/** Rewrites one line in a terminal; in a pipe or a log it adds a line when something has changed. */
export function progress(text: string): void {
  if (text === lastProgress) return;
  lastProgress = text;
  process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
}

export function endProgress(): void {
  if (lastProgress && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  lastProgress = "";
}

export function describeCounts(counts: Partial<Record<string, number>>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) =>
    count ? `${count} ${name.replaceAll("_", " ")}` : [],
  );
  return parts.join(", ") || "none";
}
