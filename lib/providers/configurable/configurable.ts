import { z } from "zod";
import { mappingSchema, type Mapping } from "@/db/formats/mapping/schema";
import { HOUR_MS } from "@/lib/kernel/durations";
import type { Provider } from "../contract/provider";
import { readsAnswer } from "./events";
import { checkAgainstAnswer, fetchApi, fetchById, fetchedId } from "./fetch";
import { identifyConfigured } from "./identify";
import { BLANK_MAPPING, PRESET_NAMES, PRESETS } from "./presets";
import { signConfigured, unmetConfiguredRule } from "./sender";
import { translateConfigured } from "./translate";
import { checkSecretFor, verifyConfigured } from "./verify";
import { mappedTraffic } from "./sample-traffic";

export type ConfiguredSettings = { version: number; mapping: Mapping };

/** What a new source is given. Later versions come from saving a mapping. */
const settings = z
  .strictObject({ preset: z.enum(PRESET_NAMES).optional(), mapping: mappingSchema.optional() })
  .refine(({ preset, mapping }) => !(preset && mapping), "give a preset or a mapping, not both")
  .transform(({ preset, mapping }) => ({
    version: 1,
    mapping: mapping ?? (preset ? PRESETS[preset].mapping : BLANK_MAPPING),
  }));

export const configurable: Provider<ConfiguredSettings> = {
  title: "Any other provider",
  settings,
  guide: {
    secret: "The key that the provider signs with or its public key, the token that it sends, or user:password.",
    steps: [
      "In the provider's settings, add a webhook with this source's URL.",
      "Copy its signing key or token into this source.",
      "In the source's mapping, describe the provider from a sample, or import a mapping.",
    ],
    events: [],
  },
  retryHorizonMs: ({ mapping }) => mapping.delivery.retryHours * HOUR_MS,
  samples: { traffic: (now, { mapping }) => mappedTraffic(mapping, now) },
  secretHeaders: ({ mapping: { verify } }) => (verify.method === "token" ? [verify.header] : []),
  checkSecret: (secret, { mapping }) => checkSecretFor(mapping.verify, secret),
  verify: (arrival, secret, { mapping: { verify, fetch } }) =>
    verifyConfigured(verify, arrival, secret) ?? (fetch && checkAgainstAnswer(fetch, arrival)),
  api: ({ mapping }) => fetchApi(mapping),
  proof: {
    subjectOf: (arrival, { mapping: { fetch } }) => fetch && fetchedId(fetch, arrival),
    knowsSender: ({ mapping }) => mapping.verify.method !== "none",
    fetch: (access, id) => fetchById(access, (access.settings as ConfiguredSettings).mapping, id),
  },
  identify: (arrival, { mapping }) => identifyConfigured(mapping, arrival),
  acknowledge: ({ mapping: { acknowledge } }) => ({
    status: acknowledge.status,
    headers: { "content-type": acknowledge.contentType },
    body: acknowledge.body,
  }),
  // It composes nothing: a mapping knows only the few fields that it reads, and a handler reads others.
  sender: {
    sign: (request, secret, now, { mapping }) => signConfigured(mapping.verify, request, secret, now),
    cannotSign: ({ mapping: { verify } }) => verify.method === "public_key" || verify.method === "none",
    unmetRule: (reply, { mapping }) => unmetConfiguredRule(mapping.acknowledge, reply),
    isWholeBatch: ({ mapping }) => mapping.delivery.events !== undefined && !readsAnswer(mapping),
  },
  translate: (notification, { mapping }) => translateConfigured(mapping, notification),
  // A mapping that is saved later may name any header.
  readsHeaders: true,
  titleOf: ({ mapping }) => mapping.title,
  mappingVersion: ({ version }) => version,
};
