import { expect } from "@playwright/test";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import type { Api } from "./api";

const SECRET = "0123456789abcdef".repeat(4);

/** Adds a Paymentic source, and gives ways to pay into it and to see what it has booked. */
export async function addShop({ url, api }: { url: string; api: Api }, mode = "live") {
  await api.post("/sources", { slug: "shop", provider: "paymentic", mode, secret: SECRET });
  const received = async () => (await api.list("/sources/shop/balances"))[0]?.received;
  return {
    secret: SECRET,
    pay: async (notification = paymenticPaid("10.00"), to = url) =>
      (await fetch(`${to}/api/hooks/shop`, { method: "POST", ...notification(SECRET) })).status,
    received,
    expectReceived: (amount: string) => expect.poll(received).toBe(amount),
  };
}
