import { isProcedure } from "@orpc/server";
import { expect, test } from "vitest";
import { MESSAGE_TYPES } from "@/lib/service/operations/message-types";
import { router } from "@/lib/service/operations/router";
import { startApp } from "@/testing/app";

const namesIn = (node, path = []) =>
  isProcedure(node) ? [path.join(".")] : Object.entries(node).flatMap(([key, inner]) => namesIn(inner, [...path, key]));

async function readDocument() {
  const app = await startApp();
  const document = await (await fetch(`${app.url}/api/v1/openapi.json`)).json();
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
  return { app, document, operations };
}

test("it describes every operation that the dashboard can call, and every outgoing message", async () => {
  const { document, operations } = await readDocument();
  const described = operations.filter(({ path, summary }) => path.startsWith("/api/v1/") && summary);
  expect(described.map(({ operationId }) => operationId).sort()).toEqual(namesIn(router).sort());
  expect(Object.keys(document.webhooks)).toEqual(Object.keys(MESSAGE_TYPES));
  const { schema } = document.webhooks["payment.paid"].post.requestBody.content["application/json"];
  expect(schema).toEqual({ $ref: "#/components/schemas/PaymentPaidMessage" });
  const { PaymentPaidMessage, Payment } = document.components.schemas;
  expect(PaymentPaidMessage.properties.data.allOf).toContainEqual({ $ref: "#/components/schemas/Payment" });
  expect(Payment.properties.amount.type).toBe("string");
  const saved = document.paths["/api/v1/sources/{slug}/mapping"].put.requestBody.content["application/json"].schema;
  expect(saved.properties.mapping).toEqual({ $ref: "#/components/schemas/Mapping" });
});

test("an operation that moves a wallet's money shows its idempotency header", async () => {
  const { document } = await readDocument();
  const { parameters } = document.paths["/api/v1/wallets/{id}/debits"].post;
  expect(parameters).toContainEqual(expect.objectContaining({ name: "Idempotency-Key", in: "header" }));
});

test("whatever it says needs a key answers 401 without one", async () => {
  const { app, operations } = await readDocument();
  const guarded = operations.filter(({ security }) => !security);
  expect(guarded.length).toBeGreaterThan(10);
  for (const { method, path } of guarded) {
    const { status } = await fetch(app.url + path.replace(/\{\w+\}/g, "x"), { method });
    expect(`${method} ${path} ${status}`).toBe(`${method} ${path} 401`);
  }
});

test("an upload is offered as a form alone, and every group has a title", async () => {
  const { document, operations } = await readDocument();
  for (const path of ["/api/v1/wallets/import/file", "/api/v1/files"])
    expect(Object.keys(document.paths[path].post.requestBody.content)).toEqual(["multipart/form-data"]);
  expect(operations.flatMap(({ tags }) => tags).filter((tag) => !/^[A-Z][a-z -]+$/.test(tag))).toEqual([]);
});
