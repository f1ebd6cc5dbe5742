"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { api, client, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Button } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { formatCount } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Table, type Column } from "@/components/ui/table";
import { readRule, RuleFields } from "./rule-fields";

type Rule = Outputs["bankRules"]["create"];

const DIRECTIONS = ["credit", "debit"] as const;

function spellRule({ direction, text, name, counterAccount }: Rule): string {
  const conditions = [
    text && `whose text holds “${text}”`,
    name && `whose other party is named “${name}”`,
    counterAccount && `with the account ${counterAccount}`,
  ];
  return `${direction === "credit" ? "Credits" : "Debits"} ${conditions.filter(Boolean).join(" and ")}`;
}

const COLUMNS: Column<Rule>[] = [
  { header: "Sets aside", cell: (rule) => <span className="wrap-anywhere">{spellRule(rule)}</span> },
  { header: "Reason", cell: (rule) => rule.reason },
  { header: "Lines", align: "right", hideBelow: "sm", cell: (rule) => formatCount(rule.lines) },
];

const REMOVE: Column<Rule> = {
  header: "",
  align: "right",
  cell: (rule) => (
    <FormDialog
      key={rule.id}
      title="Remove the rule"
      description={`${spellRule(rule)}. The lines that it set aside are matched again, or wait for a person.`}
      trigger={<Button size="sm">Remove</Button>}
      submitLabel="Remove"
      success="Removed"
      danger
      onSubmit={() => client.bankRules.remove({ id: rule.id })}
    />
  ),
};

function NewRuleDialog() {
  return (
    <FormDialog
      title="New rule"
      description="It applies to the lines that are unmatched now, and to later ones."
      trigger={
        <Button variant="primary" icon={Plus} shortcut="n">
          New rule
        </Button>
      }
      submitLabel="Add"
      success="Added"
      onSubmit={(form) =>
        client.bankRules.create({
          ...readRule(form),
          direction: form.choice("direction", DIRECTIONS),
          reason: form.text("reason"),
        })
      }
    >
      <SelectField name="direction" label="The line is a" options={DIRECTIONS} />
      <RuleFields />
      <TextField name="reason" label="Reason" hint="Shown on each line that it sets aside." required />
    </FormDialog>
  );
}

export function RulesPage() {
  const mayChange = useMe().can("finance");
  const query = useQuery(api.bankRules.list.queryOptions());
  return (
    <>
      <PageHeader
        title="Rules for bank lines"
        description="A rule sets aside lines that are none of these books' business. Debits that return nothing are set aside without one."
        back={{ href: "/bank/lines", label: "Bank lines" }}
        actions={mayChange && <NewRuleDialog />}
      />
      <QueryBoundary query={query}>
        {({ data }) => (
          <Table
            label="Rules"
            rows={data}
            columns={mayChange ? [...COLUMNS, REMOVE] : COLUMNS}
            empty="There are no rules yet."
          />
        )}
      </QueryBoundary>
    </>
  );
}
