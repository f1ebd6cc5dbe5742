import type { ReactNode } from "react";
import { Logo } from "./logo";

export function AuthLayout({ children }: { children: ReactNode }) {
  return (
    <main className="min-h-dvh bg-canvas px-4 pt-[min(14dvh,8rem)] pb-12">
      <div className="mx-auto flex max-w-sm flex-col gap-5">
        <div className="self-center">
          <Logo />
        </div>
        {children}
      </div>
    </main>
  );
}
