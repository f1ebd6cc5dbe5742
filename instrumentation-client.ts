import { beginMove, endMove } from "@/components/api/moves";

/** Next calls this as each move begins. Back and Forward show what the browser has kept, and wait for nothing. */
export function onRouterTransitionStart(href: string, kind: "push" | "replace" | "traverse"): void {
  if (kind === "traverse") endMove();
  else beginMove(href);
}
