import { SignInSettingsPage } from "@/components/settings/sign-in-page";

export default function Page() {
  return <SignInSettingsPage />;
}
