// A certificate that stands in for PayPal's. Its key is made afresh by each process and never leaves it.
import { generateKeyPairSync, sign, X509Certificate, type KeyObject } from "node:crypto";
import { SIGNERS } from "./signature";

const TAGS = { integer: 0x02, bits: 0x03, utf8: 0x0c, utcTime: 0x17, sequence: 0x30, set: 0x31 };
const SHA256_WITH_RSA = Buffer.from("300d06092a864886f70d01010b0500", "hex");
const COMMON_NAME = Buffer.from("0603550403", "hex");

/** Node reads certificates but cannot make one, so the few DER values of the simplest kind are written here. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const utcTime = (time: Date) =>
  der(TAGS.utcTime, Buffer.from(`${time.toISOString().replace(/\D/g, "").slice(2, 14)}Z`));

let keys: { publicKey: KeyObject; privateKey: KeyObject } | undefined;

function sampleKeys() {
  keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
  return keys;
}

export const signAsSample = (text: Buffer): Buffer => sign("sha256", text, sampleKeys().privateKey);

/** As PEM. */
export function makeCertificate({ name = SIGNERS.live, until = new Date("2049-12-31") } = {}): Buffer {
  const subject = der(TAGS.sequence, der(TAGS.set, der(TAGS.sequence, COMMON_NAME, der(TAGS.utf8, Buffer.from(name)))));
  const validity = der(TAGS.sequence, utcTime(new Date("2000-01-01")), utcTime(until));
  const key = sampleKeys().publicKey.export({ type: "spki", format: "der" });
  const signed = der(TAGS.sequence, der(TAGS.integer, Buffer.of(1)), SHA256_WITH_RSA, subject, validity, subject, key);
  const whole = der(TAGS.sequence, signed, SHA256_WITH_RSA, der(TAGS.bits, Buffer.of(0), signAsSample(signed)));
  return Buffer.from(new X509Certificate(whole).toString());
}

let certificate: Buffer | undefined;

export function sampleCertificate(): Buffer {
  certificate ??= makeCertificate();
  return certificate;
}
