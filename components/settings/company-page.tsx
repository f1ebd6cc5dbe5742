"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Facts } from "@/components/ui/facts";
import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { TimeZoneField } from "@/components/ui/form/time-zone-field";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";

export function CompanyPage() {
  const isAdmin = useMe().can("admin");
  const company = useQuery(api.company.get.queryOptions({ input: {} }));
  return (
    <div className="max-w-xl">
      <Section title="Company" description={!isAdmin && "Only an admin can change these."} card>
        <QueryBoundary query={company}>
          {({ name, timeZone }) =>
            isAdmin ? (
              <Form
                submitLabel="Save"
                success="Saved"
                onSubmit={(form) => client.company.update({ name: form.text("name"), timeZone: form.text("timeZone") })}
              >
                <TextField name="name" label="Name" defaultValue={name} required />
                <TimeZoneField name="timeZone" defaultValue={timeZone} />
              </Form>
            ) : (
              <Facts facts={{ Name: name || null, "Time zone": timeZone }} />
            )
          }
        </QueryBoundary>
      </Section>
    </div>
  );
}
