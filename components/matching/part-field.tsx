import { TextField } from "@/components/ui/form/fields";

export function PartField() {
  return (
    <TextField
      name="amount"
      label="Amount"
      inputMode="decimal"
      hint="Leave it empty for all of the payment. To split a payment, place each part in turn."
    />
  );
}
