// The API, sign-in, health, metrics and the background route.
import { serveRoute } from "@/server/next-routes";
import { answerApi } from "@/server/routes";

const handle = (request: Request) => serveRoute(request, answerApi);

export { handle as DELETE, handle as GET, handle as HEAD, handle as PATCH, handle as POST, handle as PUT };
