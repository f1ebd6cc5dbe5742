import type { ProviderApi } from "../contract/api";
import { CallFailed } from "../contract/calls";
import { ApiFailure } from "../contract/records";
import { callingClient, isAccessToken } from "./client";

const BASE_URL = "https://api.mollie.com/v2";

export const mollieApi: ProviderApi = {
  baseUrls: { live: BASE_URL, test: BASE_URL },
  fields: {
    key: {
      label: "API key or access token",
      hint: "An API key (live_…, test_…) reads one profile. An access token (access_…) also reads fees and the balance.",
    },
    pointId: { label: "Profile id", hint: "Only with an access token: pfl_…", optional: true },
  },
  requiredBecause: "Mollie's calls only name a payment, which Quittance must then fetch.",

  check({ key, pointId }, mode) {
    if (isAccessToken(key))
      return pointId?.startsWith("pfl_") ? undefined : "pointId: an access token needs its profile's id, pfl_…";
    if (!key.startsWith(`${mode}_`)) return `key: must begin with ${mode}_ for a ${mode} source, or be an access token`;
    return pointId ? "pointId: must be empty with an API key, which belongs to one profile" : undefined;
  },

  async test(access) {
    const client = callingClient(access);
    const read = async (name: string) => {
      if (!(await client.get(`/${name}`, { limit: "1" })))
        throw new ApiFailure(`Mollie has no list of ${name} at this address.`);
    };
    for (const name of ["payments", "refunds", "chargebacks"]) await read(name);
    const hasToken = isAccessToken(access.key);
    const notes = hasToken
      ? []
      : ["An API key cannot read fees or the balance. They need an access token, or the settlement export."];
    for (const name of [
      "payouts",
      ...(hasToken ? ["balances"] : []),
      ...(hasToken && access.mode === "live" ? ["settlements"] : []),
    ])
      await read(name).catch((error: unknown) => {
        if (!(error instanceof CallFailed || error instanceof ApiFailure)) throw error;
        notes.push(
          `Notifications will be booked, but daily pulls will fail without the permission ${name}.read. ${error.message}`,
        );
      });
    return notes;
  },
};
