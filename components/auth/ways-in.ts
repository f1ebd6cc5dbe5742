import {
  startAuthentication,
  startRegistration,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import { useQuery } from "@tanstack/react-query";
import type { WaysIn } from "@/lib/oversight/single-sign-on/view";
import { callAuth } from "./session";

export const useWaysIn = () => useQuery({ queryKey: ["ways in"], queryFn: () => callAuth<WaysIn>("ways-in", {}) });

export async function leaveForIssuer(departure: { next?: string; token?: string; link?: boolean; again?: boolean }) {
  const { url } = await callAuth<{ url: string }>("sso", departure);
  window.location.assign(url);
}

/** Browsers say the same for a cancelled prompt and a missing passkey, so that a page cannot tell which there are. */
function inPlainWords(error: unknown): never {
  if (!(error instanceof Error)) throw error;
  if (error.name === "NotAllowedError") throw new Error("No passkey was used. Try again.");
  if (error.name === "InvalidStateError") throw new Error("This device has a passkey for you already.");
  throw error;
}

export async function signInWithPasskey(): Promise<void> {
  const optionsJSON = await callAuth<PublicKeyCredentialRequestOptionsJSON>("sign-in/passkey/begin", {});
  await callAuth("sign-in/passkey", { response: await startAuthentication({ optionsJSON }).catch(inPlainWords) });
}

export async function addPasskey(name: string): Promise<void> {
  const optionsJSON = await callAuth<PublicKeyCredentialCreationOptionsJSON>("passkey/begin", {});
  await callAuth("passkey", { name, response: await startRegistration({ optionsJSON }).catch(inPlainWords) });
}
