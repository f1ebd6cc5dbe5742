import { PasswordPage } from "@/components/settings/password-page";

export default function Page() {
  return <PasswordPage />;
}
