// The part of OpenAPI 3.1 that Quittance's own document uses.
export interface Schema {
  /** The name of a record, such as `Payment`. */
  title?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  contentMediaType?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

export type Content = Record<string, { schema?: Schema }>;

export interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema?: Schema;
}

interface OperationObject {
  operationId: string;
  tags: [string];
  summary?: string;
  description?: string;
  security?: unknown[];
  "x-roles"?: string[];
  parameters?: Parameter[];
  requestBody?: { content: Content };
  responses?: Record<string, { description?: string; content?: Content }>;
}

type Paths = Record<string, Record<string, OperationObject>>;

export interface OpenApiDocument {
  info: { description: string };
  servers: { url: string }[];
  paths: Paths;
  webhooks: Paths;
}

const SCHEMAS = "#/components/schemas/";

/** The document with each named schema written out where it is used. One that holds itself is only named there. */
export function writeOutSchemas(document: OpenApiDocument & { components: { schemas: Record<string, Schema> } }) {
  const visit = (node: unknown, within: string[]): unknown => {
    if (Array.isArray(node)) return node.map((item) => visit(item, within));
    if (typeof node !== "object" || node === null) return node;
    const { $ref, ...beside } = node as { $ref?: string };
    if (!$ref?.startsWith(SCHEMAS))
      return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, visit(value, within)]));
    const title = $ref.slice(SCHEMAS.length);
    const schema = within.includes(title) ? {} : document.components.schemas[title];
    return visit({ ...schema, ...beside, title }, [...within, title]);
  };
  const { components, ...rest } = document;
  return visit(rest, []) as OpenApiDocument;
}

/** For an outgoing message, `path` is its type. */
export type Operation = OperationObject & { method: string; path: string; isMessage: boolean };

const flatten = (paths: Paths, isMessage: boolean): Operation[] =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => ({ ...each, method: method.toUpperCase(), path, isMessage })),
  );

/** The operations that mention every word of the search, under their group's title. */
export function groupOperations(document: OpenApiDocument, search: string): [string, Operation[]][] {
  const words = search.toLowerCase().split(/\s+/);
  const groups = new Map<string, Operation[]>();
  for (const operation of [...flatten(document.paths, false), ...flatten(document.webhooks, true)]) {
    const title = operation.tags[0];
    const { method, path, operationId, summary, description, parameters = [] } = operation;
    const names = parameters.map(({ name }) => name);
    const text = [title, method, path, operationId, summary, description, ...names].join(" ").toLowerCase();
    if (words.every((word) => text.includes(word))) groups.set(title, [...(groups.get(title) ?? []), operation]);
  }
  return [...groups];
}
