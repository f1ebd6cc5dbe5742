"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { SelectField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import type { SignInSettings } from "./connection-dialog";

const FACTOR_RULES = ["optional", "approvers", "everyone"] as const;
const WHO_MUST = { optional: "Nobody", approvers: "Admins and finance", everyone: "Everyone" };

function FactorDialog({ secondFactor }: SignInSettings) {
  return (
    <FormDialog
      title="Require a second factor"
      description="Whoever has none must set one up before they can go on. For single sign-on, require it at the issuer."
      trigger={<Button>Require a second factor</Button>}
      submitLabel="Save"
      success="Saved"
      onSubmit={(form) => client.signIn.setRules({ secondFactor: form.choice("secondFactor", FACTOR_RULES) })}
    >
      <SelectField
        name="secondFactor"
        label="Who must have one"
        options={FACTOR_RULES.map((value) => ({ value, label: WHO_MUST[value] }))}
        defaultValue={secondFactor}
      />
    </FormDialog>
  );
}

function SwitchOffDialog() {
  const people = useQuery(api.people.list.queryOptions({ input: {} })).data?.data ?? [];
  const unlinked = people.filter(({ signIn }) => signIn?.password && !signIn.singleSignOn);
  return (
    <FormDialog
      title="Switch passwords off"
      description="Passkeys go with them, and the sessions of both end now. API keys go on working. If the issuer fails, quittance reset-admin on the server is the way back in."
      trigger={<Button>Switch passwords off</Button>}
      danger
      submitLabel="Switch off"
      success="Passwords are off"
      onSubmit={() => client.signIn.setRules({ passwords: false })}
    >
      {unlinked.length > 0 && (
        <Banner tone="warning" title="These people have linked no account, and will need a new link">
          {unlinked.map(({ name }) => name).join(", ")}
        </Banner>
      )}
    </FormDialog>
  );
}

function SwitchOnDialog() {
  return (
    <FormDialog
      title="Switch passwords on"
      description="The passwords and passkeys that people had work again, unless their role comes from groups."
      trigger={<Button>Switch passwords on</Button>}
      submitLabel="Switch on"
      success="Passwords are on"
      onSubmit={() => client.signIn.setRules({ passwords: true })}
    />
  );
}

export function SignInRules(settings: SignInSettings) {
  const { passwords, secondFactor, connection } = settings;
  return (
    <Section title="Passwords" card>
      <Facts
        facts={{
          "Passwords and passkeys": passwords ? "Allowed" : "Off",
          "Must have a second factor": WHO_MUST[secondFactor],
        }}
      />
      {useMe().can("admin") && (
        <div className="mt-4 flex flex-wrap gap-2">
          <FactorDialog {...settings} />
          {passwords ? connection && <SwitchOffDialog /> : <SwitchOnDialog />}
        </div>
      )}
    </Section>
  );
}
