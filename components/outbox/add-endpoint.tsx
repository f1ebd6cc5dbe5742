"use client";

import { Plus } from "lucide-react";
import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { EndpointFields, readEndpointFields } from "./endpoint-fields";
import { EndpointTest } from "./endpoint-test";
import { SigningSecret } from "./signing-secret";

export function AddEndpoint() {
  return (
    <FormDialog
      title="Add an endpoint"
      description="It is sent what happens from now on."
      placement="wide"
      trigger={
        <Button variant="primary" icon={Plus}>
          Add an endpoint
        </Button>
      }
      submitLabel="Add"
      onSubmit={(form) =>
        client.endpoints.create({ ...readEndpointFields(form), mode: form.choice("mode", ["live", "test"]) })
      }
      result={(endpoint) => (
        <>
          <SigningSecret secret={endpoint.secret} />
          <EndpointTest endpoint={endpoint} />
        </>
      )}
    >
      <EndpointFields />
    </FormDialog>
  );
}
