// The simulator signs with the code that verifies, so each scheme is also held to a signature made elsewhere.
import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { expect, test } from "vitest";
import { after, bareSource, NOW } from "@/testing/providers";

const arrival = (headers, body, receivedAt = NOW) => ({ headers, body: Buffer.from(body), receivedAt });
const seconds = NOW.getTime() / 1000;

test("Paymentic signs the event, the User-Agent's version, the body, the id and the time", () => {
  const { verify, secret } = bareSource("paymentic");
  const signed = (version, userAgent) =>
    arrival(
      {
        "user-agent": userAgent,
        "x-paymentic-event": "E",
        "x-paymentic-notification-id": "01abc",
        "x-paymentic-time": "2024-09-20T09:48:03+02:00",
        "x-paymentic-signature": createHmac("sha512", secret)
          .update(`E|${version}|{"a":"ż"}|01abc|2024-09-20T09:48:03+02:00`)
          .digest("base64"),
      },
      '{"a":"ż"}',
    );
  expect(verify(signed("1.1", "Paymentic/1.1"))).toBeUndefined();
  expect(verify(signed("1.2", "a proxy"))).toBeUndefined();
  expect(verify(signed("1.1", "a proxy"))).toMatch(/User-Agent/);
});

test("Stripe's own library makes a header that passes until it is too old", () => {
  const { verify, secret } = bareSource("stripe");
  const header = Stripe.webhooks.generateTestHeaderString({ payload: "{}", secret, timestamp: seconds });
  const at = (receivedAt, value = header) => verify(arrival({ "stripe-signature": value }, "{}", receivedAt));
  expect([at(after(300)), at(after(-86_400)), at(NOW, `v1=abc,${header},v0=1`)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(at(after(301))).toMatch(/more than 300 seconds before/);
  expect(at(NOW, header.replace("v1=", "v0="))).toMatch(/no v1 signature/);
});

test("Standard Webhooks: the published vector, and the reference library during a rotation", () => {
  const { verify, secret } = bareSource("standard");
  const published = {
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": "1614265330",
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  };
  const key = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
  expect(verify(arrival(published, '{"test": 2432232314}', new Date(1_614_265_330_000)), key)).toBeUndefined();

  const signature = `v1a,xyz ${published["webhook-signature"]} ${new Webhook(secret).sign("m1", NOW, "{}")}`;
  const headers = { "svix-id": "m1", "svix-timestamp": String(seconds), "svix-signature": signature };
  expect(verify(arrival(headers, "{}"))).toBeUndefined();
  expect(verify(arrival(headers, "{}", after(-301)))).toMatch(/seconds after its arrival/);
});

test("Adyen: the published vector", () => {
  const item = {
    pspReference: "7914073381342284",
    merchantAccountCode: "TestMerchant",
    merchantReference: "TestPayment-1407325143704",
    amount: { value: 1130, currency: "EUR" },
    eventCode: "AUTHORISATION",
    success: "true",
    additionalData: { hmacSignature: "coqCmt/IZ4E3CzPvMY8zTjQVL5hYJUiBRg8UU+iCWo0=" },
  };
  const body = JSON.stringify({ notificationItems: [{ NotificationRequestItem: item }] });
  const key = "44782DEF547AAA06C910C43932B1EB0C71FC68D9D0C057550C48EC2ACF6BA056";
  expect(bareSource("adyen").verify(arrival({}, body), key)).toBeUndefined();
});

test("Paddle signs the time, a colon and the body, once for each live secret", () => {
  const { verify, secret } = bareSource("configurable", { preset: "paddle" });
  const signature = createHmac("sha256", secret).update(`${seconds}:{}`).digest("hex");
  const headers = { "paddle-signature": `ts=${seconds};h1=${"0".repeat(64)};h1=${signature}` };
  expect(verify(arrival(headers, "{}"))).toBeUndefined();
  expect(verify(arrival(headers, "{}", after(301)))).toMatch(/more than 300 seconds/);
});

test.each([
  ["stripe", "sk_live_abc", /API key/],
  ["standard", "whpk_abcd", /Ed25519/],
  ["standard", "whsec_not base64", /base64/],
  ["adyen", "not-hexadecimal", /hexadecimal/],
])("%s refuses the secret %s", (name, secret, cause) => {
  const { provider, settings } = bareSource(name);
  expect(provider.checkSecret(secret, settings)).toMatch(cause);
});
