"use client";

import type { ReactNode } from "react";
import { useAction } from "@/components/api/use-action";
import { Banner } from "@/components/ui/banner";
import { Button, type ButtonLook } from "@/components/ui/button";
import { SignInAgain } from "@/components/ui/form/sign-in-again";

interface WayInButtonProps extends ButtonLook {
  run: () => Promise<unknown>;
  onSuccess?: () => void;
  children: ReactNode;
}

/** A way in that needs no form. A refusal stays under the button. */
export function WayInButton({ run, onSuccess, ...button }: WayInButtonProps) {
  const action = useAction(run, { onSuccess, onError: () => undefined });
  return (
    <>
      <Button {...button} pending={action.isPending} onClick={() => action.mutate()} />
      {action.error && (
        <Banner tone="danger" role="alert">
          {action.error.message}
          <SignInAgain after={action.error} />
        </Banner>
      )}
    </>
  );
}
