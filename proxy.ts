import { NextResponse, type NextRequest } from "next/server";

/** Gives each page a content security policy under which only the scripts that it was served with can run. */
export function proxy(request: NextRequest) {
  const nonce = btoa(crypto.randomUUID());
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}'${process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : ""}`,
    // Charts, popups and toasts place themselves with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");

  // Next reads the nonce for its own scripts from the request's copy of the policy.
  const headers = new Headers(request.headers);
  headers.set("content-security-policy", policy);
  headers.set("x-nonce", nonce);

  const response = NextResponse.next({ request: { headers } });
  response.headers.set("content-security-policy", policy);
  response.headers.set("referrer-policy", "same-origin");
  response.headers.set("x-content-type-options", "nosniff");
  if (/^https:/i.test(process.env.QUITTANCE_PUBLIC_URL ?? "")) {
    response.headers.set("strict-transport-security", "max-age=31536000");
  }
  return response;
}

// Never /api: Next buffers the body of a request that passes through here, and cuts a long one short.
export const config = { matcher: "/((?!api/|_next/static/).*)" };
