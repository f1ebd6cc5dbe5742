import { describeType, shapesOf, type Field } from "./schema";

/** Shows what stands between backticks as code. */
export function TextWithCode({ text }: { text: string }) {
  return text.split("`").map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="text-xs text-ink">
        {part}
      </code>
    ),
  );
}

interface ShapesProps {
  shapes: Field[][];
  /** A request marks what it requires; a reply has everything unless it says so. */
  isInput: boolean;
}

export function Shapes({ shapes, isInput }: ShapesProps) {
  return shapes.map((fields, index) => (
    <div key={index}>
      {index > 0 && <p className="py-1 text-xs font-medium text-muted">or</p>}
      <ul className="flex flex-col gap-1.5">
        {fields.map((field) => (
          <FieldRow key={field.name} field={field} isInput={isInput} />
        ))}
      </ul>
    </div>
  ));
}

function FieldRow({ field: { name, schema, required }, isInput }: { field: Field; isInput: boolean }) {
  const inner = shapesOf(schema);
  return (
    <li className="wrap-anywhere">
      <div className="flex flex-wrap items-baseline gap-x-2 text-xs">
        <code className="font-semibold">{name}</code>
        <span className="text-muted">{describeType(schema)}</span>
        {isInput && required && <span className="text-warning">required</span>}
        {!isInput && !required && <span className="text-muted italic">may be absent</span>}
        {schema.default !== undefined && <span className="text-muted">default {JSON.stringify(schema.default)}</span>}
      </div>
      {schema.description && (
        <p className="text-muted">
          <TextWithCode text={schema.description} />
        </p>
      )}
      {inner.length > 0 && (
        <div className="mt-1.5 ml-1 border-l pl-3">
          <Shapes shapes={inner} isInput={isInput} />
        </div>
      )}
    </li>
  );
}
