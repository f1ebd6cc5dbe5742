export interface Browser {
  address: string;
  cookie: string;
  userAgent?: string;
}

/** What a route under /api/auth answers. The headers set or clear cookies. */
export interface Answer<Body = object> {
  headers?: Headers;
  body?: Body;
}

const isSessionCookie = (text: string) => /^\s*[^=]*\.session_token=/.test(text);

export const headersOf = ({ cookie }: Pick<Browser, "cookie">): Headers => new Headers({ cookie });

/** For a step of signing in, which better-auth would take for a mere check if the browser had a session already. */
export function signedOutHeadersOf({ cookie }: Browser): Headers {
  const others = cookie.split(";").filter((each) => !isSessionCookie(each));
  return headersOf({ cookie: others.join(";") });
}

/** Someone who signs in again keeps the session that they have until they are through. */
export const withoutSessionCookie = (headers: Headers): Headers =>
  new Headers(
    headers
      .getSetCookie()
      .filter((each) => !isSessionCookie(each))
      .map((each) => ["set-cookie", each] as [string, string]),
  );
