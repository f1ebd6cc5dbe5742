const LISTS = `
  /sources /notifications /payments /invoices /ledger/transfers /wallets /endpoints /messages /exceptions
  /exceptions?status=closed /approvals /reconciliations /gaps /rejections /replays /people`;
const SAMPLED_ROWS = 2;

/** The demo's secrets are made up, and are sealed under this. */
export const SAMPLE_KEY = "0".repeat(64);

/** What the API shows of an installation: its books, and each list's length with its newest and oldest rows. */
export async function readFigures({ api, list }) {
  const figures = { trialBalance: await api("GET", "/ledger/trial-balance") };
  for (const address of LISTS.trim().split(/\s+/)) {
    const [path, query] = address.split("?");
    const rows = await list(path, Object.fromEntries(new URLSearchParams(query)));
    figures[address] = { count: rows.length, newest: rows.slice(0, SAMPLED_ROWS), oldest: rows.slice(-SAMPLED_ROWS) };
  }
  return figures;
}
