import { SignInPage } from "@/components/auth/sign-in-page";

export default function Page() {
  return <SignInPage />;
}
