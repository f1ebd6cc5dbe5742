import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CopyBlock } from "@/components/ui/copy";
import type { Content, Operation } from "./document";
import { TextWithCode, Shapes } from "./fields";
import { curlExample, shapesOf } from "./schema";

const PLACES = { path: "Path", query: "Query", header: "Headers" };

interface EntryProps {
  operation: Operation;
  server: string;
  isOpen: boolean;
  onToggle: () => void;
}

export function OperationEntry({ operation, server, isOpen, onToggle }: EntryProps) {
  const { operationId, method, path, summary, isMessage } = operation;
  return (
    <li id={operationId}>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={onToggle}
        className="flex w-full items-start gap-2 px-3 py-2 text-left hover:bg-subtle"
      >
        <ChevronRight className={isOpen ? "mt-0.5 rotate-90 text-muted" : "mt-0.5 text-muted"} />
        {!isMessage && (
          <span className="flex w-14 shrink-0">
            <Badge tone={method === "GET" ? "neutral" : "info"}>{method}</Badge>
          </span>
        )}
        <span className="flex min-w-0 flex-1 flex-wrap items-baseline justify-between gap-x-6">
          <code className="text-xs leading-5 wrap-anywhere">{path}</code>
          <span className="text-muted">
            <TextWithCode text={summary ?? ""} />
          </span>
        </span>
      </button>
      {isOpen && <Details operation={operation} server={server} />}
    </li>
  );
}

function Details({ operation, server }: Pick<EntryProps, "operation" | "server">) {
  const { description, parameters = [], requestBody, responses = {}, isMessage, "x-roles": roles } = operation;
  return (
    <div className="@container flex flex-col gap-4 border-t p-4">
      {description && (
        <p className="max-w-3xl">
          <TextWithCode text={description} />
        </p>
      )}
      {roles && <p className="text-muted">Roles: {roles.join(", ")}</p>}
      {!isMessage && <CopyBlock label="the example" value={curlExample(operation, server)} />}
      <div className="grid grid-cols-1 gap-x-8 gap-y-4 @2xl:grid-cols-2">
        <div className="flex flex-col gap-4 empty:hidden">
          {Object.entries(PLACES).map(([place, title]) => {
            const fields = parameters
              .filter((parameter) => parameter.in === place)
              .map(({ name, required = false, description, schema }) => ({
                name,
                required,
                schema: { description, ...schema },
              }));
            return (
              fields.length > 0 && (
                <Part key={place} title={title}>
                  <Shapes shapes={[fields]} isInput={!isMessage} />
                </Part>
              )
            );
          })}
          {requestBody && (
            <Part title="Body">
              <Body content={requestBody.content} isInput={!isMessage} />
            </Part>
          )}
        </div>
        <div className="flex flex-col gap-4">
          {Object.entries(responses)
            .filter(([status]) => status !== "default")
            .map(([status, reply]) => (
              <Part key={status} title={`Reply ${status}`}>
                {reply.description !== "OK" && (
                  <p>
                    <TextWithCode text={reply.description ?? ""} />
                  </p>
                )}
                {reply.content && <Body content={reply.content} isInput={false} />}
              </Part>
            ))}
        </div>
      </div>
    </div>
  );
}

function Body({ content, isInput }: { content: Content; isInput: boolean }) {
  const types = Object.keys(content);
  const shapes = shapesOf((content["multipart/form-data"] ?? Object.values(content)[0])?.schema ?? {});
  return (
    <>
      {types.join() !== "application/json" && <p className="text-xs text-muted">{types.join(" or ")}</p>}
      <Shapes shapes={shapes} isInput={isInput} />
    </>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-1.5">
      <h3 className="border-b pb-1 font-medium">{title}</h3>
      {children}
    </div>
  );
}
