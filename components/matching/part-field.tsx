import { AmountField } from "@/components/ui/form/amount-field";

export function PartField() {
  return (
    <AmountField
      name="amount"
      label="Amount"
      hint="Leave it empty for all of the payment. To split a payment, place each part in turn."
    />
  );
}
