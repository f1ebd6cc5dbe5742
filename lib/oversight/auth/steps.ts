// The parts of a sign-in that better-auth has, but offers only inside flows that Quittance cannot use whole.
import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { generateState, parseState } from "better-auth/oauth2";
import { z } from "zod";
import { found } from "@/lib/kernel/refusal";
import { newToken } from "./tokens";

export const steps = {
  id: "steps",
  endpoints: {
    /** Stores what the way back from the issuer needs, and ties it to this browser with a cookie. */
    leaveForIssuer: createAuthEndpoint.serverOnly(
      { method: "POST", body: z.object({ errand: z.unknown() }) },
      async (call) => {
        const nonce = newToken();
        return { nonce, ...(await generateState(call, { idTokenNonce: nonce, additionalData: call.body })) };
      },
    ),

    /** Gives that back, once. */
    returnFromIssuer: createAuthEndpoint.serverOnly(
      { method: "GET", query: z.object({ state: z.string() }) },
      async (call) => {
        const stored = await parseState(call);
        return { codeVerifier: stored.codeVerifier, nonce: stored.idTokenNonce, errand: stored.errand };
      },
    ),

    openSession: createAuthEndpoint.serverOnly(
      { method: "POST", body: z.object({ userId: z.string() }) },
      async (call) => {
        const { internalAdapter } = call.context;
        const user = found(await internalAdapter.findUserById(call.body.userId), "person");
        const session = await internalAdapter.createSession(user.id);
        await setSessionCookie(call, { session, user });
        return { token: session.token };
      },
    ),

    /** Whose password this browser has given, while it still owes a code. */
    whoOwesCode: createAuthEndpoint.serverOnly({ method: "GET" }, async (call) => {
      const { createAuthCookie, secret, internalAdapter } = call.context;
      const identifier = await call.getSignedCookie(createAuthCookie("two_factor").name, secret);
      const challenge = identifier ? await internalAdapter.findVerificationValue(identifier) : null;
      return { userId: challenge?.value };
    }),
  },
} as const;
