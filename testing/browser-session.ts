export const PASSWORD = "correct horse battery";

/** What a browser does at /api/auth, and with the cookie that it gets there. */
export function browserSession(url, headers = {}) {
  let cookie = "";
  async function request(method, path, body?) {
    const reply = await fetch(url + path, {
      method,
      headers: { "content-type": "application/json", cookie, ...headers },
      body: body && JSON.stringify(body),
    });
    const cookies = reply.headers.getSetCookie();
    if (cookies.length > 0) cookie = cookies.map((each) => each.split(";")[0]).join("; ");
    return { status: reply.status, cookies, json: await reply.json() };
  }
  const auth = (route, body) => request("POST", `/api/auth/${route}`, body);
  return {
    auth,
    cookie: () => cookie,
    call: (method, path, body?) => request(method, `/api/v1${path}`, body),
    me: () => request("GET", "/api/v1/me"),
    signIn: (email, password = PASSWORD) => auth("sign-in", { email, password }),
    join: (link, more = {}) =>
      auth("join", { token: link.split("#")[1], name: "Sam Reed", password: PASSWORD, ...more }),
  };
}
