import { needOf } from "@/components/api/errors";

/** The way on from a refusal for want of a recent sign-in. It opens another tab, so that what was typed stays. */
export function SignInAgain({ after }: { after: Error }) {
  if (needOf(after) !== "recent_sign_in") return null;
  return (
    <>
      {" "}
      <a href="/sign-in?again" target="_blank" className="font-medium underline">
        Sign in again in a new tab
      </a>
      , then try once more.
    </>
  );
}
