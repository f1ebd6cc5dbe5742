"use client";

import { useQuery } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useAction } from "@/components/api/use-action";
import { WayInButton } from "@/components/auth/way-in-button";
import { leaveForIssuer } from "@/components/auth/ways-in";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { ConnectionDialog, ISSUERS, type SignInSettings } from "./connection-dialog";
import { SignInGroups } from "./sign-in-groups";
import { SignInRules } from "./sign-in-rules";

function ConnectionActions({ settings }: { settings: SignInSettings }) {
  const { connection } = settings;
  const own = useQuery(api.account.get.queryOptions({ input: {} })).data?.singleSignOn;
  const test = useAction(() => client.signIn.test({}));
  return (
    <>
      {own?.isLinked === false && (
        <>
          <Banner title="Now try it yourself">
            Only a real sign-in checks the redirect URI. Yours also links your account.
          </Banner>
          <WayInButton
            variant="primary"
            run={() => leaveForIssuer({ link: true, again: true, next: "/settings/sign-in" })}
          >
            Link your account
          </WayInButton>
        </>
      )}
      {connection && test.data && (
        <Banner
          role="status"
          tone={test.data.ok ? "success" : "danger"}
          title={test.data.ok ? "The test passed" : "The test failed"}
        >
          {test.data.fault}
        </Banner>
      )}
      <div className="flex flex-wrap gap-2">
        <ConnectionDialog settings={settings} />
        {connection && (
          <>
            <Button pending={test.isPending} onClick={() => test.mutate()}>
              Test
            </Button>
            <FormDialog
              title="Remove single sign-on"
              description="Its sessions, linked accounts and groups end. People keep their roles, and those with no password need a new link."
              trigger={<Button variant="ghost">Remove</Button>}
              danger
              submitLabel="Remove"
              onSubmit={() => client.signIn.disconnect({})}
              onSuccess={() => test.reset()}
            />
          </>
        )}
      </div>
    </>
  );
}

function Settings({ settings }: { settings: SignInSettings }) {
  const { connection } = settings;
  const isAdmin = useMe().can("admin");
  return (
    <div className="flex max-w-3xl flex-col gap-7">
      <Section
        title="Single sign-on"
        description="Through Google Workspace, Microsoft Entra or any OpenID Connect issuer."
        card
      >
        <div className="flex flex-col gap-4">
          {connection ? (
            <Facts
              facts={{
                Service: ISSUERS[connection.kind].name,
                Issuer: connection.issuer,
                Organisation: connection.tenant ?? undefined,
                "Client ID": connection.clientId,
                "Redirect URI": settings.redirectUri,
              }}
            />
          ) : (
            <p className="text-muted">Not set up.</p>
          )}
          {isAdmin && <ConnectionActions settings={settings} />}
        </div>
      </Section>
      {connection && connection.kind !== "google" && <SignInGroups {...settings} />}
      <SignInRules {...settings} />
    </div>
  );
}

export function SignInSettingsPage() {
  const mayRead = useMe().can("read_admin");
  const query = useQuery(api.signIn.get.queryOptions({ input: {}, enabled: mayRead }));
  if (!mayRead)
    return <Banner>These settings are open to admins and auditors. Your own are under Your account.</Banner>;
  return <QueryBoundary query={query}>{(settings) => <Settings settings={settings} />}</QueryBoundary>;
}
