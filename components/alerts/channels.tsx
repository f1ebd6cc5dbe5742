"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { EditDialog } from "@/components/ui/form/edit-form";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { ChannelCard, type Channel } from "./channel-card";

const SUBMISSION_PORT = 587;
const SECURITY = [
  { value: "starttls", label: "STARTTLS (port 587)" },
  { value: "tls", label: "TLS (port 465)" },
  { value: "none", label: "None" },
] as const;

const trigger = (channel: Channel | undefined) =>
  channel ? <Button>Change</Button> : <Button variant="primary">Set up</Button>;

function EmailChannel({ channel }: { channel: Channel | undefined }) {
  return (
    <ChannelCard title="Email" description="Each person gets alerts about their own work." channel={channel}>
      <EditDialog
        title="Alerts by email"
        description="Through your own SMTP server."
        trigger={trigger(channel)}

        saved={{ ...channel?.smtp }}
        read={(form) => ({
          host: form.text("host"),
          port: form.number("port") ?? SUBMISSION_PORT,
          security: form.choice(
            "security",
            SECURITY.map(({ value }) => value),
          ),
          user: form.text("user") || null,
          password: form.raw("password") || undefined,
          from: form.text("from"),
        })}
        save={(_, { user, ...whole }) => client.channels.save({ kind: "email", user: user ?? undefined, ...whole })}
      >
        {(smtp) => (
          <>
            <TextField name="host" label="Host" placeholder="smtp.example.com" defaultValue={smtp.host} required />
            <FieldRow>
              <TextField name="port" type="number" label="Port" defaultValue={smtp.port ?? SUBMISSION_PORT} required />
              <SelectField name="security" label="Encryption" options={SECURITY} defaultValue={smtp.security} />
            </FieldRow>
            <FieldRow>
              <TextField name="user" label="User" hint="If the server asks for one." defaultValue={smtp.user ?? ""} />
              <TextField
                name="password"
                type="password"
                label="Password"
                autoComplete="new-password"
                hint={smtp.user && "Leave it empty to keep it."}
              />
            </FieldRow>
            <TextField name="from" type="email" label="From" defaultValue={smtp.from} required />
          </>
        )}
      </EditDialog>
    </ChannelCard>
  );
}

function SlackChannel({ channel }: { channel: Channel | undefined }) {
  return (
    <ChannelCard title="Slack" description="One channel gets every alert, with the owner's name." channel={channel}>
      <FormDialog
        title="Alerts by Slack"
        description="Or any chat that takes Slack's incoming webhooks, such as Mattermost."
        trigger={trigger(channel)}
        submitLabel="Save"
        success="Saved"
        onSubmit={(form) => client.channels.save({ kind: "slack", url: form.text("url") })}
      >
        <TextField
          name="url"
          type="url"
          label="Webhook URL"
          placeholder="https://hooks.slack.com/services/…"
          hint="It is a secret, and is not shown again."
          mono
          required
        />
      </FormDialog>
    </ChannelCard>
  );
}

export function Channels() {
  const channels = useQuery(api.channels.list.queryOptions());
  return (
    <QueryBoundary query={channels}>
      {({ data }) => (
        <div className="grid gap-3 md:grid-cols-2">
          <EmailChannel channel={data.find(({ kind }) => kind === "email")} />
          <SlackChannel channel={data.find(({ kind }) => kind === "slack")} />
        </div>
      )}
    </QueryBoundary>
  );
}
