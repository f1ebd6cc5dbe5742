import { MINUTE_MS } from "@/lib/kernel/durations";

export async function storyOf(app, q) {
  const [payment] = await app.list("/payments", { q });
  const { summary, lines } = await app.api("GET", `/payments/${payment.id}/story`);
  return { payment, summary, lines, texts: lines.map(({ text }) => text) };
}

/** Each notification comes a minute after the one before. */
export async function inTurn(app, source, ...notifications) {
  for (const notification of notifications) {
    app.clock.advance(MINUTE_MS);
    await app.deliver(source, notification);
    await app.work();
  }
}
