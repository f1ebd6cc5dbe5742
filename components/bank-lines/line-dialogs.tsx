"use client";

import { useState, type ReactElement } from "react";
import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Checkbox, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { formatAmount } from "@/components/ui/format";
import { toastFor, type Line, type Share } from "./line";
import { readRule, RuleFields } from "./rule-fields";
import { readShares, ShareFields } from "./share-fields";

const REASON_HINT = "Kept in the audit log with your name.";

interface LineDialogProps {
  line: Line;
  onDone: () => void;
}

const spellLine = ({ amount, currency, name, text }: Line): string =>
  [formatAmount(amount, currency), name, text].filter(Boolean).join(" · ");

/** The state in which the person saw the line when they opened the dialog. */
function useSeen(line: Line) {
  const [seen, setSeen] = useState(line.state);
  return { seen, see: () => setSeen(line.state) };
}

interface MatchLineDialogProps extends LineDialogProps {
  trigger: ReactElement;
  /** What it opens with. */
  shares: Share[];
  reason: string;
}

export function MatchLineDialog({ line, trigger, shares: opening, reason, onDone }: MatchLineDialogProps) {
  const [shares, setShares] = useState(opening);
  const { seen, see } = useSeen(line);
  return (
    <FormDialog
      title="Match the line"
      description={spellLine(line)}
      trigger={trigger}
      onOpenChange={(open) => {
        if (!open) return;
        setShares(opening);
        see();
      }}
      submitLabel="Match"
      success={toastFor("Matched")}
      onSuccess={onDone}
      onSubmit={(form) =>
        client.bankLines.match({ id: line.id, shares: readShares(form, shares), seen, reason: form.text("reason") })
      }
    >
      <ShareFields line={line} shares={shares} onChange={setShares} />
      <TextField
        name="reason"
        label="Reason"
        hint={`${REASON_HINT} What changes the ledger waits for a second person, if there is one.`}
        defaultValue={reason}
        autoFocus={opening.length > 0}
        required
      />
    </FormDialog>
  );
}

export function SetAsideDialog({ line, onDone }: LineDialogProps) {
  const [makesRule, setMakesRule] = useState(false);
  const { seen, see } = useSeen(line);
  const direction = line.amount.startsWith("-") ? "debit" : "credit";
  async function setAside(form: FormValues) {
    const reason = form.text("reason");
    // The rule comes first, since it is the one that may be refused. It may then set this line aside by itself.
    if (makesRule) await client.bankRules.create({ ...readRule(form), direction, reason });
    return client.bankLines.setAside({
      id: line.id,
      reason,
      seen: makesRule && seen === "unmatched" ? undefined : seen,
    });
  }
  return (
    <FormDialog
      title="Set the line aside"
      description={spellLine(line)}
      trigger={<Button shortcut="a">Set aside</Button>}
      onOpenChange={(open) => {
        if (!open) return;
        setMakesRule(false);
        see();
      }}
      submitLabel="Set aside"
      success={toastFor("Set aside")}
      onSuccess={onDone}
      onSubmit={setAside}
    >
      <TextField
        name="reason"
        label="Reason"
        hint={`Such as interest, or a tax refund. ${REASON_HINT}`}
        autoFocus
        required
      />
      <Checkbox
        label="Also set aside lines like it, now and from now on"
        checked={makesRule}
        onChange={(event) => setMakesRule(event.target.checked)}
      />
      {makesRule && <RuleFields like={line} />}
    </FormDialog>
  );
}
