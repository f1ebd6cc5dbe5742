import { MINUTE_MS } from "@/lib/kernel/durations";
import type { Provider } from "../contract/provider";
import { canonical, textOf } from "../toolkit/json";
import { plainReply } from "../toolkit/replies";
import { checkTextSecret } from "../toolkit/signatures";
import { przelewy24Api } from "./api";
import { confirmPayment } from "./confirm";
import { przelewy24ExportLayout } from "./export-layout";
import { readPayment, readRefund, TRANSACTION } from "./read";
import { przelewy24Records, TRANSACTION_RECORD } from "./records";
import { przelewy24Sender } from "./sender";
import { przelewy24Settings, type Przelewy24Settings } from "./settings";
import { fieldsIn, kindOf, signedFields, verifyBody } from "./signature";
import { przelewy24Teller } from "./teller";

const ACKNOWLEDGEMENT = plainReply("OK");

export const przelewy24: Provider<Przelewy24Settings> = {
  title: "Przelewy24",
  settings: przelewy24Settings,
  guide: {
    secretLabel: "CRC key",
    secret: 'The panel calls it "klucz do CRC". It is not the API key.',
    steps: [
      "Pass this source's URL as urlStatus whenever you register a transaction or a refund.",
      "In Przelewy24's panel, enter the IP address of this server among those that may call the API.",
      "Copy the CRC key, the POS id and the API key into this source.",
    ],
    events: [],
    furtherKeys: "If other points of sale send to this URL, add the CRC key and the API credentials of each.",
    limits: [
      "Przelewy24 notifies only payments that succeed, so failed and abandoned ones do not show.",
      "It has no API for chargebacks or the balance. State the balance from its statement at month end.",
      "Fees, payouts, lost payments and refunds made in its panel are pulled only with the transaction history.",
      "A pull checks only the points of sale whose API credentials this source has.",
    ],
  },
  retryHorizonMs: () => 455 * MINUTE_MS,
  samples: { teller: przelewy24Teller },
  secretHeaders: () => [],
  checkSecret: checkTextSecret,
  verify: ({ body }, crc) => verifyBody(body, crc),

  /** Only signed fields count, so that changing another cannot make one refund into two. */
  identify({ body }) {
    const fields = fieldsIn(body);
    if (!fields) return [{ externalId: undefined, type: undefined, sentAt: undefined, content: body }];
    const type = kindOf(fields);
    const names = type === "refund" ? ["orderId", "refundsUuid", "amount", "status"] : ["orderId"];
    const parts = names.flatMap((name) => textOf(fields[name]) ?? []);
    const externalId = parts.length === names.length ? parts.join(":") : undefined;
    return [{ externalId, type, sentAt: undefined, content: canonical(signedFields(type, fields)) }];
  },

  acknowledge: () => ACKNOWLEDGEMENT,

  translate: (notification, settings) =>
    notification.type === "refund" ? readRefund(notification) : readPayment(notification, settings),

  /** A payment whose notifications were all lost was never verified, so recovering it must do that. */
  translateRecord: (record, settings) =>
    record.type === TRANSACTION_RECORD && fieldsIn(record.body)?.status === TRANSACTION.paid
      ? readPayment(record, settings)
      : undefined,

  api: () => przelewy24Api,
  followUp: confirmPayment,
  sender: przelewy24Sender,
  records: przelewy24Records,
  layouts: [przelewy24ExportLayout],
};
