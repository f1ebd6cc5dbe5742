"use client";

import { Plus } from "lucide-react";
import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { EndpointFields } from "./endpoint-fields";
import { EndpointTest } from "./endpoint-test";
import { FORMATS, readEndpointFields, toInput } from "./endpoint-values";
import { SigningSecret } from "./signing-secret";

export function AddEndpoint() {
  return (
    <FormDialog
      title="Add an endpoint"
      description="It is sent what happens from now on. A backfill sends it the past."
      placement="wide"
      trigger={
        <Button variant="primary" icon={Plus}>
          Add an endpoint
        </Button>
      }
      submitLabel="Add"
      onSubmit={(form) => {
        const format = form.choice("format", FORMATS);
        const fields = readEndpointFields(form, { format, sources: [form.text("source")] });
        return client.endpoints.create({ ...toInput(fields), format, mode: form.choice("mode", ["live", "test"]) });
      }}
      result={(endpoint) => (
        <>
          {endpoint.secret ? (
            <SigningSecret secret={endpoint.secret} />
          ) : (
            <p>
              It is added. Point the provider at the source’s URL in place of your handler’s, and the handler gets the
              same notifications from here.
            </p>
          )}
          {endpoint.testable && <EndpointTest endpoint={endpoint} />}
        </>
      )}
    >
      <EndpointFields />
    </FormDialog>
  );
}
