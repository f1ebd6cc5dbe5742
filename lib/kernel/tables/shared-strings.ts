import { closeSync, openSync, readSync, writeSync } from "node:fs";

const PAGE_STRINGS = 256;
const MAX_CACHED_PAGES = 64;
/** Longer texts are kept one by one, so that a page stays small whatever the texts. */
const LONG_TEXT_CHARS = 1000;

type Place = [start: number, end: number];
type Page = (string | Place)[];

/**
 * A workbook's table of texts, kept in a file so that a million ids take no memory. Sheets mostly use them in order,
 * so a few cached pages serve nearly every read, and the calls that do reach the file are too short to be worth awaiting.
 */
export class SharedStrings {
  private readonly descriptor: number;
  private size = 0;
  private readonly pages: Place[] = [];
  private readonly cache = new Map<number, Page>();
  private lastPage: Page = [];

  constructor(path: string) {
    this.descriptor = openSync(path, "w+");
  }

  add(text: string): void {
    this.lastPage.push(text.length > LONG_TEXT_CHARS ? this.write(text) : text);
    if (this.lastPage.length < PAGE_STRINGS) return;
    this.pages.push(this.write(this.lastPage));
    this.lastPage = [];
  }

  get(index: number): string | undefined {
    const number = Math.floor(index / PAGE_STRINGS);
    const entry = (number === this.pages.length ? this.lastPage : this.page(number))[index % PAGE_STRINGS];
    return Array.isArray(entry) ? this.read<string>(entry) : entry;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private page(number: number): Page {
    const cached = this.cache.get(number);
    if (cached) return cached;
    const place = this.pages[number];
    if (!place) return [];
    const page = this.read<Page>(place);
    if (this.cache.size === MAX_CACHED_PAGES) this.cache.clear();
    this.cache.set(number, page);
    return page;
  }

  private write(value: string | Page): Place {
    const start = this.size;
    this.size += writeSync(this.descriptor, JSON.stringify(value), start);
    return [start, this.size];
  }

  private read<T>([start, end]: Place): T {
    const bytes = Buffer.alloc(end - start);
    readSync(this.descriptor, bytes, 0, bytes.length, start);
    return JSON.parse(bytes.toString()) as T;
  }
}
