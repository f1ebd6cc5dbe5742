import type { OpenAccount } from "./account";
import { midtransAccount } from "./midtrans";
import { mollieAccount } from "./mollie";
import { paypalAccount } from "./paypal";
import { payuAccount } from "./payu";
import { przelewy24Account } from "./przelewy24";

/** By provider or preset. The demo sells through each, and the conformance suite and the fuzz tests connect their sources to it. */
export const ACCOUNTS: Record<string, OpenAccount> = {
  midtrans: midtransAccount,
  mollie: mollieAccount,
  paypal: paypalAccount,
  payu: payuAccount,
  przelewy24: przelewy24Account,
};
