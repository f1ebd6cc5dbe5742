import { z } from "zod";
import { toleranceSeconds } from "@/db/formats/tolerance";
import { HOUR_MS } from "@/lib/kernel/durations";
import type { Provider } from "../contract/provider";
import { isObject, parseJson, textOf } from "../toolkit/json";
import { plainReply } from "../toolkit/replies";
import { fromSeconds } from "../toolkit/times";
import { standardSender } from "./sender";
import { checkStandardSecret, standardHeaders, verifyStandard } from "./signature";
import { standardSamples } from "./samples";

const settings = z.strictObject({ toleranceSeconds });
const ACKNOWLEDGEMENT = plainReply("OK");

export const standard: Provider<z.infer<typeof settings>> = {
  title: "Standard Webhooks",
  settings,
  guide: {
    secret: "The endpoint's signing secret, which begins with whsec_.",
    steps: [
      "In the sender's settings, add an endpoint with this source's URL.",
      "Copy the endpoint's signing secret into this source.",
      "Notifications are stored and shown, but book nothing. To book them, add a configurable source instead.",
    ],
    events: [],
  },
  retryHorizonMs: () => 76 * HOUR_MS,
  samples: standardSamples,
  secretHeaders: () => [],
  checkSecret: checkStandardSecret,
  verify: (arrival, secret, { toleranceSeconds }) => verifyStandard(arrival, secret, toleranceSeconds),

  identify({ headers, body }) {
    const { id, timestamp } = standardHeaders(headers);
    const payload = parseJson(body);
    const type = isObject(payload) ? textOf(payload.type) : undefined;
    return [{ externalId: id, type, sentAt: fromSeconds(timestamp), content: body }];
  },

  acknowledge: () => ACKNOWLEDGEMENT,
  sender: standardSender,
  translate: () => ({ ignored: "Standard Webhooks says how a message is signed, but not what it means for money." }),
};
