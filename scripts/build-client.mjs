// Makes the package's client and its types from the OpenAPI document, and so from the operations.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import openapiTypes, { astToString } from "openapi-typescript";
import ts from "typescript";
import { root } from "./run.mjs";

const SOURCES = path.join(root, "lib/service/client");
const BUNDLING = { absWorkingDir: root, bundle: true, packages: "external", format: "esm" };

async function readDocument(folder) {
  const outfile = path.join(folder, "document.mjs");
  await build({ ...BUNDLING, platform: "node", entryPoints: ["lib/service/openapi/document.ts"], outfile });
  const { createOpenApiDocument } = await import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
  return JSON.parse(JSON.stringify(await createOpenApiDocument("https://pay.example.com")));
}

const operationsOf = ({ paths }) =>
  Object.entries(paths)
    .filter(([address]) => address.startsWith("/api/v1/"))
    .flatMap(([address, methods]) =>
      Object.entries(methods).map(([method, { operationId, summary, responses }]) => {
        const types = Object.keys(responses[200]?.content ?? {});
        const isDownload = types.some((type) => type !== "application/json") || undefined;
        return { name: operationId, summary, route: { method: method.toUpperCase(), path: address, isDownload } };
      }),
    );

function membersOf(operations, depth = 0) {
  const stepOf = ({ name }) => name.split(".")[depth];
  const members = [...new Set(operations.map(stepOf))].map((step) => {
    const under = operations.filter((operation) => stepOf(operation) === step);
    const [{ name, summary, route }] = under;
    if (name.split(".").length > depth + 1) return `${step}: ${membersOf(under, depth + 1)};`;
    return `/** ${summary} */\n${step}: Call<operations["${name}"]${route.isDownload ? ", Response" : ""}>;`;
  });
  return `{\n${members.join("\n").replace(/^/gm, "  ")}\n}`;
}

function declarations(document, operations) {
  const records = Object.keys(document.components.schemas).filter((name) => name !== "Error");
  const bodies = Object.values(document.webhooks).map(({ post }) =>
    post.requestBody.content["application/json"].schema.$ref.split("/").at(-1),
  );
  return `import type { ClientOptions } from "./calls.js";
import type { MessageHeaders } from "./messages.js";
import type { components, operations } from "./openapi.js";
import type { Call } from "./shapes.js";

export { allRows, QuittanceError, type CallOptions, type ClientOptions } from "./calls.js";
export { MessageError } from "./messages.js";
export type { components, operations, paths } from "./openapi.js";

${records.map((name) => `export type ${name} = components["schemas"]["${name}"];`).join("\n")}

/** The body of any message, told apart by \`type\`. */
export type MessageBody = ${bodies.join(" | ")};

export interface Client ${membersOf(operations)}

export declare function createClient(options: ClientOptions): Client;

/** Checks a message's signature against its raw body, and gives that body. Throws a \`MessageError\` if it is not genuine. */
export declare function verifyMessage(body: string | Uint8Array, headers: MessageHeaders, secret: string): Promise<MessageBody>;
`;
}

const entry = (operations) => `
  import { bindRoutes } from "./calls";
  export { allRows, QuittanceError } from "./calls";
  export { MessageError, verifyMessage } from "./messages";
  const ROUTES = ${JSON.stringify(Object.fromEntries(operations.map(({ name, route }) => [name, route])))};
  export const createClient = (options) => bindRoutes(ROUTES, options);`;

/** `folder` must lie inside the checkout, where the packages are found. */
export async function buildClient(folder) {
  mkdirSync(folder, { recursive: true });
  const write = (name, text) => writeFileSync(path.join(folder, name), text);
  const document = await readDocument(folder);
  const operations = operationsOf(document);

  const transform = (schema) => (schema.contentMediaType ? ts.factory.createTypeReferenceNode("Blob") : undefined);
  write("openapi.d.ts", astToString(await openapiTypes(document, { transform, defaultNonNullable: false })));
  write("index.d.ts", declarations(document, operations));
  for (const name of ["calls", "messages", "shapes"]) {
    const source = readFileSync(path.join(SOURCES, `${name}.ts`), "utf8");
    const { outputText, diagnostics } = ts.transpileDeclaration(source, { reportDiagnostics: true });
    if (diagnostics.length > 0) throw new Error(`${name}.ts: ${diagnostics[0].messageText}`);
    write(`${name}.d.ts`, outputText);
  }
  const stdin = { contents: entry(operations), resolveDir: SOURCES };
  await build({ ...BUNDLING, platform: "neutral", target: "es2022", stdin, outfile: path.join(folder, "index.js") });
}
