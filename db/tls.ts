/** The driver's default is no TLS at all. This gives it that of PostgreSQL's own programs: TLS if the server has it. */
export function preferringTls(url: string): string {
  const isChosen = /[?&]ssl(mode|rootcert|cert|negotiation)?=/.test(url) || process.env.PGSSLMODE || process.env.PGSSL;
  return isChosen ? url : `${url}${url.includes("?") ? "&" : "?"}sslmode=prefer`;
}
