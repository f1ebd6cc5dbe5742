"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Facts } from "@/components/ui/facts";
import { EditForm } from "@/components/ui/form/edit-form";
import { TextField } from "@/components/ui/form/fields";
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
          {({ name, timeZone, homeCurrency }) =>
            isAdmin ? (
              <EditForm
                saved={{ name, timeZone, homeCurrency }}
                read={(form) => ({
                  name: form.text("name"),
                  timeZone: form.text("timeZone"),
                  homeCurrency: form.optional("homeCurrency")?.toUpperCase() ?? null,
                })}
                save={(changes) => client.company.update(changes)}
              >
                {(opened) => (
                  <>
                    <TextField name="name" label="Name" defaultValue={opened.name} required />
                    <TimeZoneField name="timeZone" defaultValue={opened.timeZone} />
                    <TextField
                      name="homeCurrency"
                      label="Home currency"
                      hint="That of your general ledger, such as EUR. Journals that are fixed keep theirs."
                      defaultValue={opened.homeCurrency ?? ""}
                      maxLength={3}
                    />
                  </>
                )}
              </EditForm>
            ) : (
              <Facts facts={{ Name: name || null, "Time zone": timeZone, "Home currency": homeCurrency }} />
            )
          }
        </QueryBoundary>
      </Section>
    </div>
  );
}
