import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { exportAddress } from "@/lib/kernel/exports/addresses";
import { callServer, serverUrl } from "./client";
import { UsageError } from "./exit-codes";
import { endProgress, progress, report, type OutputOptions } from "./output";

export type ExportOptions = OutputOptions & { out?: string };

const MIB = 1024 ** 2;

function readFilter(pair: string): [string, string] {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined)
    throw new UsageError(`Give each filter as name=value, such as month=2026-12; "${pair}" is not one.`);
  return [name, value];
}

async function download(name: string, pairs: string[]): Promise<AsyncIterable<Uint8Array>> {
  const address = exportAddress(name, Object.fromEntries(pairs.map(readFilter)));
  const reply = await callServer(new Request(serverUrl(address)));
  if (reply.ok && reply.body) return reply.body;
  const { message = `The server answered ${reply.status}.` } = (await reply.json().catch(() => ({}))) as {
    message?: string;
  };
  if (message.startsWith("There is no route"))
    throw new UsageError(`There is no export "${name}". See Exports at ${serverUrl("/reference").href}.`);
  throw reply.status === 400 ? new UsageError(message) : new Error(message);
}

export async function exportList(name: string, pairs: string[], { out, json }: ExportOptions): Promise<void> {
  if (!out && (json || name === "pack")) throw new UsageError(`Give --out <file> with ${json ? "--json" : "pack"}.`);
  const chunks = await download(name, pairs);
  if (!out) return pipeline(chunks, process.stdout, { end: false });

  let bytes = 0;
  async function* counted() {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes >= MIB) progress(`Exporting: ${Math.floor(bytes / MIB)} MiB`);
      yield chunk;
    }
  }
  // Only a whole download gets the name, so a broken one replaces nothing.
  const partial = `${out}.${process.pid}.part`;
  try {
    await pipeline(counted, createWriteStream(partial, { mode: 0o600 }));
    await rename(partial, out);
  } finally {
    endProgress();
    await rm(partial, { force: true });
  }
  report({ json }, { export: name, file: out, bytes }, `Wrote ${bytes} bytes to ${out}.`);
}
