import { expect, test } from "vitest";
import { createOpenApiDocument } from "@/lib/service/openapi/document";
import { groupOperations, writeOutSchemas } from "./document";
import { describeType, shapesOf } from "./schema";

const document = writeOutSchemas(await createOpenApiDocument("http://127.0.0.1"));
const found = (search) => groupOperations(document, search).flatMap(([, all]) => all.map(({ path }) => path));

test.each(["webhook", "signature"])("a search for %s finds intake and the outgoing messages", (word) => {
  expect(found(word)).toEqual(expect.arrayContaining(["/api/hooks/{source}", "payment.paid"]));
});

test("a named record shows its name and its fields", () => {
  const { schema } = document.paths["/api/v1/payments"].get.responses[200].content["application/json"];
  expect(describeType(schema.properties.data)).toBe("list of Payment");
  const body = document.webhooks["payment.paid"].post.requestBody.content["application/json"].schema;
  const [fields] = shapesOf(body.properties.data);
  expect(fields.map(({ name }) => name)).toEqual(expect.arrayContaining(["amount", "revision"]));
});
