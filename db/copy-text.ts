// Writes COPY's text format straight into bytes. Lines that are first joined as strings take several times as long,
// most of it in the garbage collector.

const [TAB, NEWLINE, BACKSLASH, ZERO, FIRST_PRINTABLE, LAST_ASCII] = [9, 10, 92, 48, 32, 127];
const ESCAPES: Record<string, string> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };
const MAX_BYTES_PER_CHAR = 3;
/** A loop is quicker than a call into Node up to about this length. */
const MAX_CHARS_BY_HAND = 64;
const BILLION = 1e9;

/** For `copy … (null '')`: a field that is absent or empty is null. */
export class CopyText {
  length = 0;
  private bytes = Buffer.allocUnsafe(64 * 1024);

  text(value = ""): this {
    const bytes = this.withRoom(value.length * MAX_BYTES_PER_CHAR + 1);
    if (value.length > MAX_CHARS_BY_HAND) return this.anyText(value);
    let end = this.length;
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      if (code < FIRST_PRINTABLE || code > LAST_ASCII || code === BACKSLASH) return this.anyText(value);
      bytes[end++] = code;
    }
    return this.endField(end);
  }

  integer(value: number): this {
    if (value < 0 || value >= BILLION * 1e6 || !Number.isInteger(value)) return this.text(String(value));
    this.withRoom(16);
    // In two halves, each of which V8 divides as an integer.
    const high = Math.floor(value / BILLION);
    if (high > 0) this.digits(high, 1);
    this.digits(value - high * BILLION, high > 0 ? 9 : 1);
    return this.endField(this.length);
  }

  endRow(): void {
    this.bytes[this.length - 1] = NEWLINE;
  }

  /** Gives what has been written, and starts afresh. */
  take(): Buffer {
    const written = this.bytes.subarray(0, this.length);
    this.bytes = Buffer.allocUnsafe(this.bytes.length);
    this.length = 0;
    return written;
  }

  private digits(value: number, atLeast: number): void {
    let count = 1;
    for (let bound = 10; bound <= value; bound *= 10) count++;
    const start = this.length;
    this.length += Math.max(count, atLeast);
    for (let at = this.length - 1, rest = value | 0; at >= start; at--, rest = (rest / 10) | 0)
      this.bytes[at] = ZERO + (rest % 10);
  }

  private anyText(value: string): this {
    const escaped = value.replace(/[\\\t\n\r]/g, (char) => ESCAPES[char] ?? "");
    return this.endField(this.length + this.bytes.write(escaped, this.length));
  }

  private endField(end: number): this {
    this.bytes[end] = TAB;
    this.length = end + 1;
    return this;
  }

  private withRoom(needed: number): Buffer {
    if (this.length + needed > this.bytes.length) {
      const grown = Buffer.allocUnsafe(Math.ceil(1.5 * (this.length + needed)));
      this.bytes.copy(grown, 0, 0, this.length);
      this.bytes = grown;
    }
    return this.bytes;
  }
}
