export const PASSWORD = "correct horse battery";

/** What a browser does at /api/auth, and with the cookies that it gets there. */
export function browserSession(url, headers = {}) {
  const jar = new Map();
  const cookie = () => [...jar].map((pair) => pair.join("=")).join("; ");

  /** One request, with no redirect followed. */
  async function visit(address, init: RequestInit = {}) {
    const reply = await fetch(new URL(address, url), {
      ...init,
      redirect: "manual",
      headers: { cookie: cookie(), ...headers, ...init.headers },
    });
    for (const [, name, value] of reply.headers.getSetCookie().map((each) => each.match(/^([^=]+)=([^;]*)/)))
      if (value) jar.set(name, value);
      else jar.delete(name);
    return reply;
  }

  async function request(method, path, body?) {
    const init = { method, headers: { "content-type": "application/json" }, body: body && JSON.stringify(body) };
    const reply = await visit(path, init);
    return { status: reply.status, cookies: reply.headers.getSetCookie(), json: await reply.json() };
  }
  const auth = (route, body = {}) => request("POST", `/api/auth/${route}`, body);
  return {
    auth,
    cookie,
    visit,
    call: (method, path, body?) => request(method, `/api/v1${path}`, body),
    me: () => request("GET", "/api/v1/me"),
    signIn: (email, password = PASSWORD) => auth("sign-in", { email, password }),
    join: (link, more = {}) =>
      auth("join", { token: link.split("#")[1], name: "Sam Reed", password: PASSWORD, ...more }),
  };
}
