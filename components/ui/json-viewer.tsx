"use client";

import { useMemo, useState } from "react";
import { Button } from "./button";
import { CopyButton } from "./copy";
import { layOutJson } from "./json-tokens";

const TOKEN_CLASS = { key: "text-ink", string: "text-success", literal: "text-accent", punctuation: "text-muted" };
const COLOURED_TOKENS_MAX = 20_000;

/** Shows text as it was sent, indented if it is JSON. Copying always gives the original. */
export function JsonViewer({ text, label }: { text: string; label: string }) {
  const tokens = useMemo(() => layOutJson(text), [text]);
  const [raw, setRaw] = useState(false);
  const content = useMemo(() => {
    if (raw || !tokens) return text;
    if (tokens.length > COLOURED_TOKENS_MAX) return tokens.map((token) => token.text).join("");
    return tokens.map((token, index) => (
      <span key={index} className={TOKEN_CLASS[token.kind]}>
        {token.text}
      </span>
    ));
  }, [raw, text, tokens]);

  return (
    <div className="card overflow-hidden bg-canvas">
      <div className="flex items-center gap-1 border-b py-1 pr-1 pl-3">
        <span className="flex-1 text-xs font-medium text-muted">{label}</span>
        {tokens && (
          <Button size="sm" variant="ghost" onClick={() => setRaw(!raw)}>
            {raw ? "Show indented" : "Show raw"}
          </Button>
        )}
        <CopyButton value={text} label={`Copy ${label.toLowerCase()}`} />
      </div>
      <pre
        role="group"
        aria-label={label}
        tabIndex={0}
        className="max-h-112 overflow-auto p-3 text-xs leading-5 whitespace-pre-wrap wrap-anywhere -outline-offset-2"
      >
        {content}
      </pre>
    </div>
  );
}
