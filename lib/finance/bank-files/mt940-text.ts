// Field 86 of MT940 is free text, which each country's banks divide in a way of their own.
import { joinWrapped } from "./part";

interface Said {
  text: string;
  name?: string;
  counterAccount?: string;
}

/** Lines hold 65 characters, but some banks count the tag among them. */
const LINE_WIDTH = 60;
const SUBFIELD_WIDTH = 27;

/** A code, and then numbered subfields: `?20` in Germany, `~20`, `^20` or `<20` in Poland. ING repeats the code. */
const NUMBERED = /^(?:\w{3,4}){0,2}\s?([?~^<>+])[0-3]\d/;
const SEPA_LABEL = /(?<=\S)(?=(?:EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE)\+)/g;
const DUTCH_LABEL = /\/(TRTP|EREF|MARF|PREF|CSID|IBAN|BIC|NAME|REMI|CNTP|ORDP|BENM|ADDR|ISDT|RTRN|PURP|ULTD|ULTC|ID)\//;
const MBANK_LABEL = /(?:^|;)\s*(Z RACH\.|NA RACH\.|OD|DLA|TYT\.|TNR|ID IPH|REF\. KLIENTA|DATA STEMPLA):\s*/;
const LEADING_IBAN = /^([A-Z]{2}\d\d[A-Z\d]{10,30}) (.*)$/;

/** `String.split` with one group gives a head, and then labels and values in turn. */
function labelled(text: string, label: RegExp): [label: string, value: string][] {
  const pieces = text.split(label);
  return pieces.flatMap((piece, index) =>
    index % 2 === 1 ? [[piece, pieces[index + 1] ?? ""] as [string, string]] : [],
  );
}

function fromNumbered(text: string, separator: string): Said {
  // PKO BP fills an empty subfield with the byte 255, which each code page shows as another character.
  const fields = labelled(text, new RegExp(`[${separator === "^" ? "\\^" : separator}](\\d\\d)`)).filter(
    ([, value]) => !/^[\s\u00ff\u02d9\ufffd]*$/.test(value),
  );
  const valuesOf = (numbers: RegExp) => fields.flatMap(([number, value]) => (numbers.test(number) ? value : []));
  const isGerman = separator === "?";
  const purpose = joinWrapped(valuesOf(isGerman ? /^(2\d|6[0-3])$/ : /^2[0-6]$/), SUBFIELD_WIDTH);
  const kind = valuesOf(/^00$/).join("").trim();
  const name = joinWrapped(valuesOf(/^3[23]$/), SUBFIELD_WIDTH);
  const spaced = isGerman ? purpose.replace(SEPA_LABEL, " ").replace("SVWZ+", "") : purpose;
  return {
    text: spaced && /\p{L}{4}/u.test(kind) ? `${spaced} (${kind})` : spaced || kind,
    name: name || (isGerman ? undefined : joinWrapped(valuesOf(/^2[78]$/), SUBFIELD_WIDTH)),
    counterAccount: valuesOf(/^38$/)[0] ?? valuesOf(/^31$/)[0],
  };
}

function fromDutch(text: string): Said {
  const fields = new Map(labelled(text, DUTCH_LABEL).map(([label, value]) => [label, value.replace(/\/+$/, "")]));
  const [account, , name] = fields.get("CNTP")?.split("/") ?? [];
  const remittance = fields.get("REMI")?.replace(/^(?:USTD\/\/|STRD\/\w*\/|\/?CDTRREFTP\/.*\/CDTRREF\/)/, "");
  const endToEnd = fields.get("EREF")?.replace("NOTPROVIDED", "");
  return {
    text:
      [remittance, endToEnd, fields.has("RTRN") && `Return ${fields.get("RTRN")}`].filter(Boolean).join(", ") || text,
    name: fields.get("NAME") ?? name,
    counterAccount: fields.get("IBAN") ?? account,
  };
}

function fromMbank(text: string): Said {
  const fields = new Map(labelled(text, MBANK_LABEL));
  return {
    text: fields.get("TYT.")?.replace(/[\s;]+$/, "") ?? text,
    name: fields.get("OD") ?? fields.get("DLA"),
    counterAccount: fields.get("Z RACH.") ?? fields.get("NA RACH."),
  };
}

export function readInformation(lines: string[]): Said {
  // Lines break inside words and labels.
  const joined = lines.join("");
  const separator = NUMBERED.exec(joined)?.[1];
  if (separator) return fromNumbered(joined, separator);
  if (joined.startsWith("/") && DUTCH_LABEL.test(joined)) return fromDutch(joined);
  if (/;\s*TYT\.:/.test(joined)) return fromMbank(joined);
  const [, counterAccount, name] = (lines.length > 1 && LEADING_IBAN.exec(lines[0] ?? "")) || [];
  return { text: joinWrapped(lines.slice(counterAccount ? 1 : 0), LINE_WIDTH), name, counterAccount };
}
