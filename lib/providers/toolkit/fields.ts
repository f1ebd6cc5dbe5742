// Reads a payload field by field. Each failure names the field, and has a fault that quotes no value.
import { toDecimal } from "@/db/micros";
import { minorUnit, parseAmount } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { excerpt } from "@/lib/kernel/text";
import { InvalidData } from "../contract/provider";
import { isObject, parseJson, type JsonObject } from "./json";

const QUOTED_CHARS = 60;
const WHOLE_NUMBER = /^-?\d{1,18}$/;

export function quote(value: unknown): string {
  if (typeof value === "string") return `"${excerpt(value, QUOTED_CHARS)}"`;
  if (typeof value !== "object" || value === null) return String(value);
  return Array.isArray(value) ? "a list" : "an object";
}

export function invalidField(path: string, rule: string, value: unknown): InvalidData {
  if (value === undefined || value === null) return new InvalidData(`${path} is missing.`);
  return new InvalidData(`${path} must be ${rule}, but is ${quote(value)}.`, `${path} must be ${rule}.`);
}

export class Fields {
  constructor(
    readonly values: JsonObject,
    private readonly prefix = "",
  ) {}

  static ofBody(body: Buffer, parse = parseJson): Fields {
    const value = parse(body);
    if (isObject(value)) return new Fields(value);
    throw new InvalidData(value === undefined ? "The body is not valid JSON." : "The body is not a JSON object.");
  }

  invalid(name: string, rule: string): InvalidData {
    return invalidField(this.prefix + name, rule, this.values[name]);
  }

  has(name: string): boolean {
    return this.values[name] !== undefined && this.values[name] !== null;
  }

  text(name: string): string {
    const value = this.values[name];
    if (typeof value !== "string" || value === "") throw this.invalid(name, "text that is not empty");
    return value;
  }

  /** For a detail that no money depends on: anything but text counts as absent. */
  optionalText(name: string): string | undefined {
    const value = this.values[name];
    return typeof value === "string" && value !== "" ? value : undefined;
  }

  flag(name: string): boolean {
    const value = this.values[name];
    if (typeof value !== "boolean") throw this.invalid(name, "true or false");
    return value;
  }

  /** What the field's word means in `meanings`. */
  word<T>(name: string, meanings: Record<string, T>): T {
    const value = this.values[name];
    const meaning = typeof value === "string" && Object.hasOwn(meanings, value) ? meanings[value] : undefined;
    if (meaning === undefined) throw this.invalid(name, `one of ${Object.keys(meanings).join(", ")}`);
    return meaning;
  }

  currency(name = "currency"): string {
    const code = this.optionalText(name)?.toUpperCase();
    if (code === undefined || !isCurrency(code)) throw this.invalid(name, "an ISO 4217 currency code");
    return code;
  }

  /** Text in major units, such as "12.50", that is a whole number of minor units. */
  decimal(name: string, digits: number): string {
    const value = this.values[name];
    const amount = typeof value === "string" ? parseAmount(value) : undefined;
    if (amount === undefined || amount < 0n || amount % minorUnit(digits) !== 0n)
      throw this.invalid(name, `a decimal in a string, not negative, with at most ${digits} decimals`);
    return toDecimal(amount);
  }

  signedDecimal(name: string, digits: number): string {
    const value = this.values[name];
    const amount = typeof value === "string" ? parseAmount(value) : undefined;
    if (amount === undefined || amount % minorUnit(digits) !== 0n)
      throw this.invalid(name, `a decimal in a string, with at most ${digits} decimals`);
    return toDecimal(amount);
  }

  /** A number that was too large to be parsed exactly is refused. */
  signedInteger(name: string): bigint {
    const value = this.values[name];
    if (typeof value === "number" && Number.isSafeInteger(value)) return BigInt(value);
    if (typeof value === "string" && WHOLE_NUMBER.test(value)) return BigInt(value);
    throw this.invalid(name, "a whole number that can be read exactly");
  }

  integer(name: string): bigint {
    const value = this.signedInteger(name);
    if (value < 0n) throw this.invalid(name, "zero or more");
    return value;
  }

  object(name: string): Fields {
    const child = this.optionalObject(name);
    if (!child) throw this.invalid(name, "an object");
    return child;
  }

  optionalObject(name: string): Fields | undefined {
    const value = this.values[name];
    return isObject(value) ? new Fields(value, `${this.prefix}${name}.`) : undefined;
  }

  /** Empty if the field is absent. */
  objects(name: string): Fields[] {
    const items = this.values[name] ?? [];
    if (!Array.isArray(items) || !items.every(isObject)) throw this.invalid(name, "a list of objects");
    return items.map((item) => new Fields(item, `${this.prefix}${name}[].`));
  }
}

/** Whole minor units as a decimal in major units. */
export const fromMinorUnits = (units: bigint, digits: number): string => toDecimal(units * minorUnit(digits));
