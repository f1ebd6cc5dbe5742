import { answerIntake } from "@/server/intake";
import { serveRoute } from "@/server/next-routes";

export function POST(request: Request, { params }: { params: Promise<{ source: string }> }) {
  return serveRoute(request, async (ctx, incoming) => {
    const { body, ...reply } = await answerIntake(ctx, (await params).source, incoming);
    return new Response(body || null, reply);
  });
}
