import { constants, generateKeyPairSync, hash, sign } from "node:crypto";
import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { isPath } from "@/db/formats/mapping/syntax";
import { diagnose } from "@/lib/intake/mappings/diagnose";
import { NOW } from "@/testing/providers";
import { pathsIn, placeAt, textAt } from "./paths";
import { PRESETS } from "./presets";
import { signConfigured } from "./sender";
import { checkSecretFor, verifyConfigured } from "./verify";

const BODY = '{"id":"P1","total":"12.50"}';
const method = (verify) => mappingSchema.parse({ verify: { signature: "header:x-signature", ...verify } }).verify;
const arrival = (signature, body = BODY) => ({
  headers: { "x-signature": signature },
  body: Buffer.from(body),
  receivedAt: NOW,
});
const faultsOf = (mapping) =>
  mappingSchema
    .safeParse(mapping)
    .error?.issues.map(({ message }) => message)
    .join();

test("a plain hash must hold the secret, and one that was extended is refused", () => {
  const verify = method({ method: "hash", algorithm: "md5", signed: "{secret}{body}" });
  expect(verifyConfigured(verify, arrival(hash("md5", `key${BODY}`)), "key")).toBeUndefined();
  expect(verifyConfigured(verify, arrival(hash("md5", `key${BODY}`)), "other")).toMatch(/different secret/);
  const extended = "total=1\u0080\0\0&total=9";
  expect(verifyConfigured(verify, arrival(hash("md5", `key${extended}`), extended), "key")).toMatch(/NUL/);
  expect(faultsOf({ verify: { method: "hash", signature: "sign", signed: "{body}" } })).toMatch(/must hold {secret}/);
  expect(faultsOf({ verify: { method: "hmac", signature: "sign", signed: "{body}{secret}" } })).toMatch(
    /may hold only/,
  );
});

test("the Midtrans preset gives the value that others have computed for the inputs in Midtrans's manual", () => {
  const signature_key =
    "edc076b21793ebe3e17926350f5b8ae67d902fe657b3d0aa31b932d5c127e2375d308a2bc94f3265ac2d80a1f181a79b997ac178a236fcff35af263fc4d4c231";
  const body = JSON.stringify({ order_id: "1111", status_code: "200", gross_amount: "100000.00", signature_key });
  const key = "askvnoibnosifnboseofinbofinfgbiufglnbfg";
  expect(verifyConfigured(PRESETS.midtrans.mapping.verify, arrival(undefined, body), key)).toBeUndefined();
});

test("an Ed25519 key is taken in each usual form, and held to RFC 8032's second vector", () => {
  const hex = "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c";
  const signature =
    "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00";
  const spki = Buffer.from(`302a300506032b6570032100${hex}`, "hex").toString("base64");
  const verify = method({ method: "public_key", algorithm: "ed25519", encoding: "hex" });
  for (const key of [
    hex,
    Buffer.from(hex, "hex").toString("base64"),
    `-----BEGIN PUBLIC KEY-----${spki}-----END PUBLIC KEY-----`,
  ]) {
    expect(verifyConfigured(verify, arrival(signature, "r"), key)).toBeUndefined();
    expect(verifyConfigured(verify, arrival(signature, "s"), key)).toMatch(/another public key/);
  }
  expect(verifyConfigured(verify, arrival("92a0", "r"), hex)).toMatch(/length/);
});

test("an RSA key verifies with either padding, and a key that is unfit or misused is named", () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const signedWith = (padding) =>
    arrival(sign("sha256", Buffer.from(BODY), { key: privateKey, padding }).toString("base64"));
  const [plain, pss] = ["rsa-sha256", "rsa-pss-sha256"].map((algorithm) => method({ method: "public_key", algorithm }));
  const [pem, pkcs1] = ["spki", "pkcs1"].map((type) => publicKey.export({ type, format: "pem" }).toString().trim());
  expect(verifyConfigured(plain, signedWith(constants.RSA_PKCS1_PADDING), pem)).toBeUndefined();
  expect(verifyConfigured(pss, signedWith(constants.RSA_PKCS1_PSS_PADDING), pkcs1)).toBeUndefined();
  expect(diagnose({ verify: plain }, signedWith(constants.RSA_PKCS1_PSS_PADDING), pem).hint).toBe(
    "It matches with the algorithm rsa-pss-sha256.",
  );

  const short = generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey.export({ type: "spki", format: "pem" });
  expect(checkSecretFor(plain, short)).toMatch(/1024 bits/);
  expect(checkSecretFor(plain, privateKey.export({ type: "pkcs8", format: "pem" }))).toMatch(/private key/);
  expect(checkSecretFor(plain, "a secret")).toMatch(/not a public key/);
  expect(checkSecretFor(method({ method: "public_key", algorithm: "ed25519" }), pem)).toMatch(/type rsa/);
  // Anybody could make this HMAC, since its key is public.
  const hmac = method({ method: "hmac" });
  const forged = { ...signConfigured(hmac, arrival(""), pem, NOW), receivedAt: NOW };
  expect(verifyConfigured(hmac, forged, pem)).toMatch(/secret is a public key/);
});

test("Basic authentication takes the user and password together, and gives a handler the same", () => {
  const { verify } = mappingSchema.parse({ verify: { method: "basic" } });
  const secret = "shop:zażółć:a-long-password";
  const causeOf = (headers) => verifyConfigured(verify, { ...arrival(""), headers }, secret);
  expect(causeOf({ authorization: `basic ${Buffer.from(secret).toString("base64")}` })).toBeUndefined();
  expect(causeOf(signConfigured(verify, arrival(""), secret, NOW).headers)).toBeUndefined();
  expect(causeOf({ authorization: `Basic ${btoa("shop:other")}` })).toMatch(/not the source's/);
  expect(causeOf({ authorization: "Bearer token" })).toMatch(/scheme Basic/);
  expect(causeOf({})).toMatch(/missing/);
  expect(checkSecretFor(verify, "a-password-without-a-user")).toMatch(/user:password/);
});

test.each([
  [hash("sha512", "x"), {}, /length of sha512 in hex, but the mapping says sha256/],
  [hash("sha256", "x", "base64"), {}, /written in base64, but the mapping says hex/],
  [`sha256=${hash("sha256", "x")}`, {}, /Give the mapping its prefix/],
  [Buffer.alloc(256, 251).toString("base64"), {}, /as long as an RSA one/],
  ["not a signature", {}, /not written in hex/],
  [hash("sha256", "x"), { signed: "{field:id}{field:amount}" }, /It has no amount/],
  [hash("sha256", "x"), {}, /different secret, or was changed after signing\.$/],
])("a rejection names its true cause: %#", (signature, settings, cause) => {
  expect(verifyConfigured(method({ method: "hmac", ...settings }), arrival(signature), "key")).toMatch(cause);
});

test("the editor tells a plain hash from an HMAC, and never shows the secret", () => {
  const sample = arrival(hash("sha256", `${BODY}the-secret`));
  expect(diagnose({ verify: method({ method: "hmac" }) }, sample, "the-secret").hint).toBe(
    "It matches with the method hash and the signed text {body}{secret}.",
  );
  expect(diagnose({ verify: method({ method: "hash" }) }, arrival(hash("sha256", "x")), "the-secret").signedText).toBe(
    `${BODY}{secret}`,
  );
  expect(verifyConfigured(method({ method: "hash", signature: "sign" }), arrival("", "<xml/>"), "key")).toMatch(
    /neither JSON nor a form/,
  );
});

const PAYLOAD = {
  links: [
    { rel: "self", href: "/refunds/R1" },
    { rel: "up", href: "/captures/C1" },
  ],
  parts: [{ of: { kind: "a b" }, size: "1" }, { size: "2" }],
  order: "shop_17_x9",
  "a after b": "old",
};

test.each([
  ['links[rel=up].href after "/"', "C1"],
  ["links[rel=down].href | =none", "none"],
  ["parts[of.kind=a b].size", "1"],
  ["parts[-1].size", "2"],
  ["parts[-3].size", undefined],
  ["order[-1]", undefined],
  ['order before "_"', "shop"],
  ['order before last "_"', "shop_17"],
  ['order after first "_" before "_"', "17"],
  ['order before "-" | order', "shop_17_x9"],
  ['header:location after "="', "7"],
  ['["a after b"]', "old"],
  ['=a after "b"', 'a after "b"'],
])("the path %s gives %s", (path, value) => {
  expect(isPath(path)).toBe(true);
  expect(textAt(path, PAYLOAD, { location: "/x?id=7" })).toBe(value);
});

test("a path that picks and cuts can be written to, and is offered", () => {
  for (const path of ['links[rel=up].href after "/"', "[0].parts[-2].size", 'order after first "_" before "_"'])
    expect(textAt(path, JSON.parse(JSON.stringify(placeAt(path, "V", undefined, {}))))).toBe("V");
  expect([...pathsIn(PAYLOAD)]).toContainEqual({ path: "links[rel=up].href", value: "/captures/C1" });
  for (const path of ["a[rel=]", "a[=b]", "a after", 'a after ""', "a after /"]) expect(isPath(path), path).toBe(false);
});
