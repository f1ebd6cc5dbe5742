import { closeSync, openSync, readSync, writeSync } from "node:fs";

const PAGE_STRINGS = 256;
const MAX_CACHED_PAGES = 64;

/**
 * A workbook's table of texts, kept in a file so that a million ids take no memory. Sheets mostly use them in order,
 * so a few cached pages serve nearly every read, and the calls that do reach the file are too short to be worth awaiting.
 */
export class SharedStrings {
  private readonly descriptor: number;
  private readonly pageEnds: number[] = [];
  private readonly cache = new Map<number, string[]>();
  private lastPage: string[] = [];

  constructor(path: string) {
    this.descriptor = openSync(path, "w+");
  }

  add(text: string): void {
    if (this.lastPage.push(text) < PAGE_STRINGS) return;
    const start = this.pageEnds.at(-1) ?? 0;
    this.pageEnds.push(start + writeSync(this.descriptor, JSON.stringify(this.lastPage), start));
    this.lastPage = [];
  }

  get(index: number): string | undefined {
    const number = Math.floor(index / PAGE_STRINGS);
    return (number === this.pageEnds.length ? this.lastPage : this.page(number))[index % PAGE_STRINGS];
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private page(number: number): string[] {
    const cached = this.cache.get(number);
    if (cached) return cached;
    const [start = 0, end] = [this.pageEnds[number - 1], this.pageEnds[number]];
    if (end === undefined) return [];
    const bytes = Buffer.alloc(end - start);
    readSync(this.descriptor, bytes, 0, bytes.length, start);
    const page = JSON.parse(bytes.toString()) as string[];
    if (this.cache.size === MAX_CACHED_PAGES) this.cache.clear();
    this.cache.set(number, page);
    return page;
  }
}
