import { generateKeyPairSync, hash, randomBytes, sign } from "node:crypto";

const [USER_PRESENT, USER_VERIFIED, HAS_CREDENTIAL] = [0x01, 0x04, 0x40];
const hex = (text) => Buffer.from(text, "hex");
const encoded = (bytes) => bytes.toString("base64url");

/** An authenticator in software. Unlike a browser's, it answers without a PIN when it is told to. */
export function softwarePasskey(origin) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const id = randomBytes(16);
  const clientData = (type, { challenge }) => Buffer.from(JSON.stringify({ type, challenge, origin }));
  const head = (flags, isVerified) =>
    Buffer.concat([
      hash("sha256", new URL(origin).hostname, "buffer"),
      Buffer.from([flags | USER_PRESENT | (isVerified ? USER_VERIFIED : 0), 0, 0, 0, 0]),
    ]);
  const credential = (parts) => ({
    id: encoded(id),
    rawId: encoded(id),
    type: "public-key",
    clientExtensionResults: {},
    response: Object.fromEntries(Object.entries(parts).map(([name, bytes]) => [name, encoded(bytes)])),
  });

  return {
    create(options, isVerified) {
      const [x, y] = ["x", "y"].map((axis) => Buffer.from(publicKey.export({ format: "jwk" })[axis], "base64url"));
      // In CBOR: an ES256 key, and then {fmt: "none", attStmt: {}, authData}.
      const key = [hex("a5010203262001215820"), x, hex("225820"), y];
      const data = Buffer.concat([
        head(HAS_CREDENTIAL, isVerified),
        Buffer.alloc(16),
        Buffer.from([0, id.length]),
        id,
        ...key,
      ]);
      const opening = hex("a363666d74646e6f6e656761747453746d74a068617574684461746158");
      const attestationObject = Buffer.concat([opening, Buffer.from([data.length]), data]);
      return credential({ clientDataJSON: clientData("webauthn.create", options), attestationObject });
    },
    get(options, isVerified) {
      const [clientDataJSON, authenticatorData] = [clientData("webauthn.get", options), head(0, isVerified)];
      const signed = Buffer.concat([authenticatorData, hash("sha256", clientDataJSON, "buffer")]);
      return credential({ clientDataJSON, authenticatorData, signature: sign("sha256", signed, privateKey) });
    },
  };
}
