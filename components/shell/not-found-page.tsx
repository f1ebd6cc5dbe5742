import { ButtonLink } from "@/components/ui/button";

export function NotFoundPage() {
  return (
    <main className="flex min-h-dvh flex-col items-center justify-center gap-3 p-6 text-center">
      <title>Page not found · Quittance</title>
      <h1 className="text-xl font-semibold">Page not found</h1>
      <p className="text-muted">Nothing lives at this address.</p>
      <ButtonLink href="/">Go to Home</ButtonLink>
    </main>
  );
}
