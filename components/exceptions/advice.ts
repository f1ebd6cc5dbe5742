import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";

export const ADVICE: Record<ExceptionKind, string> = {
  invalid_data:
    "Nothing of it is booked, unless the cause says so. If the mapping was wrong, correct it; if the source's settings were, correct them and replay. If the provider's data is wrong, finance can correct it. If it was sent in error, dismiss it.",
  processing_failed: "Nothing of it is booked. Find the error's cause in the worker's log, fix it, and replay.",
  mapping_unapplied:
    "These notifications have no body left, so the changed mapping could not read them. Reconcile their period against the provider's records, then close this.",
  conflicting_repeat:
    "Compare the two bodies on the notification's page with the provider's own record. If the first is right, dismiss this. If the second is, finance can enter it as a correction.",
  payment_missing:
    "Look the payment up at the provider. Reconciling the day on which it was paid brings it in, and this then closes itself.",
  unconfirmed:
    "Its timeline shows each call to the provider and how it ended. Mend the cause, or confirm the payment in the provider's own panel, and replay. The calls go on by themselves until you close this.",
  calls_failing:
    "Test the credentials on the source's page, and check that this server can reach the provider. Nothing is lost: the calls go on, and this closes itself once they are answered.",
  conflicting_amounts:
    "Check the amount at the provider. Accept this if the booked one is right; otherwise reconcile the day and apply the official record.",
  paid_late: "The money is booked. Deliver the order or refund the customer, then close this.",
  failed_after_paid:
    "Look the payment up at the provider. If the money went back, reconcile its day and apply the official record, which takes it out of the books. If it stayed, accept this.",
  payment_overdue:
    "Look the payment up at the provider, or reconcile the days since it began: this closes itself once its outcome is booked. If it was never paid, accept this.",
  payment_unclear:
    "Look both ids up at the provider. If they are two payments, accept this. If they are one, post an adjustment that takes the second out of the provider's balance.",
  capture_unclear:
    "Upload the provider's statement of that day. This then closes itself, and each difference becomes a gap.",
  charge_unclear:
    "Open the payout at the provider. If it took this from the balance as a fee, post that as an adjustment. Otherwise accept this.",
  refund_unclear:
    "Check the payment's refunds at the provider. Accept this if the booked sum is right; otherwise reconcile against a new statement and apply its record.",
  dispute_unclear:
    "Check at the provider how often the money was taken. If only once, accept this. Otherwise reconcile the day on which it left: this closes itself once that is booked.",
  over_refunded: "Check the refunds at the provider. If the excess really left, write it off or accept it.",
  currency_differs: "Find what the provider took from the balance, and post that as an adjustment.",
  conflicting_wallets:
    "Ask the customer or your app which wallet was meant. Accept this if the credited one is right; otherwise credit the payment to the other.",
  decision_misfit: "The evidence does not support it. Open it, and reverse it unless you know that it is right.",
  dispute:
    "Send your evidence, or accept the dispute, in the provider's dashboard. This closes itself when the provider reports an answer or a ruling. If it reports neither, close this when you have answered.",
  fraud_warning:
    "Hold the order and check it. A full refund usually averts the dispute and its fee, and closes this, as a dispute does. If the payment is genuine, close this.",
  refund_failed:
    "Ask the customer where the money should go. Refund the payment again at the provider, and this closes itself when that succeeds. If you pay them another way, close this with the proof.",
  refund_overdue:
    "Look the refund up at the provider: it may wait for funds in your balance, or for the customer's bank details. This closes itself when its outcome is reported, or found by a reconciliation.",
  paid_twice:
    "Refund either payment at the provider, and this closes itself. If both were meant, close this, or give one to its invoice or wallet. If this source's references repeat by design, an admin can say so in its settings.",
  invoice_overpaid:
    "Refund the excess at the provider, or match a payment to the invoice that it was meant for: either closes this. To keep the excess, post an adjustment.",
  invoice_currency:
    "If the invoice is in the wrong currency, cancel it and register it again. Otherwise refund the payment, match it to another invoice, or accept it.",
  invoice_short:
    "Match a payment that came under another reference, move the invoice's due date, or write off the rest. This closes itself when the rest is paid.",
  message_undelivered: "Fix the endpoint, then replay the message from its page. This closes itself on delivery.",
  endpoint_gone: "Ask whoever runs the endpoint whether it has moved, and change or resume it on its page.",
  sending_paused:
    "Your app has not been told about these payments. Resume sending, and this closes itself. If the pause must go on, snooze this.",
  gap: "Open the gap to compare both sides. There you can apply the official record, adjust, or accept the difference.",
  missed_notification: "Open what was missed and recover it. It goes through the inbox, so it cannot be booked twice.",
  payout_failed:
    "The books are right. Mend the bank details at the provider, and have the money paid out again. This closes itself when a later payout gets through.",
  payout_late:
    "Look for it among the bank's unmatched lines, upload any missing statement, or ask the provider to trace it. This closes itself when its line is matched. If it went to an account that is not followed here, accept this.",
  payout_short:
    "If the rest came as another line, match that line to the payout. If the bank kept a charge, post an adjustment. If the line is not this payout's, undo the match.",
  payout_surplus:
    "Check that each line matched to the payout is its own. If the payout failed, match the line with which the bank sent it back.",
  bank_days_missing:
    "Download those days from the bank and upload them: this then closes itself. If the account had no lines on them, close this.",
  bank_lines_unmatched: "Match each line or set it aside, under Bank, Lines. This closes itself once none is left.",
  bank_statement_unapproved:
    "Have a second person approve the statement, or discard it if it is wrong. Either closes this.",
  bank_statements_differ:
    "Compare the statements with the bank. Have the right one approved, and then discard the wrong one: this closes itself. If a file lists only some lines on purpose, accept this.",
  movement_unclear:
    "Reconcile one statement that covers both days, and this closes itself. If the provider shows only one, accept this.",
  fee_unclear:
    "If it was charged once, discard the statement's reconciliation, apply the gap for this fee, and upload the file again: this closes itself. If that is signed, record the negative fee in the ledger and close this.",
  file_needed: "Export the period from the provider's dashboard, and upload it as a reconciliation.",
  top_up_declined: "Ask the customer for another payment method, and resume top-ups on the wallet's page.",
  top_up_unresolved: "Look for the charge at the processor, and record what you find on the wallet's page.",
  top_up_surprise:
    "The money is booked. Check it at the processor, and refund it there if the customer should not have been charged.",
  top_ups_refused:
    "Fix the account at the processor, or the source's API key. This closes itself once a top-up is accepted.",
  top_up_capped: "Check that the wallet's usage is genuine before you raise its cap.",
  wallet_taken_back:
    "A refund or dispute took back money that the wallet had been given. Check its balance, and collect what is owed.",
  wallet_not_credited:
    "The money is booked, but is in no wallet. Make the wallet that it names, credit the payment to another one, or refund it. Once this is closed by hand, the payment credits no wallet by itself.",
  wallet_suspended: "Ask the customer to pay, or credit the wallet.",
  by_hand: "A person opened this, so it does not close itself. Do what it asks, then close it and say what was done.",
  approval_waiting: "Open the proposal, and approve or decline it. This then closes itself.",
  second_look:
    "This could be a way to avoid a second person's approval. Check that it was intended, and close this. The person who did it cannot close it.",
  worker_stopped:
    "Notifications are still stored, but nothing is booked or sent. Start the worker again; this closes itself.",
  backlog_growing: "Nothing is lost. Check the worker's log and the database's load, or add a worker.",
  clock_wrong: "Set the clock right, and keep it so with NTP. This then closes itself.",
  events_lost:
    "They are booked and passed on. Unless Quittance was down then, check that the provider sends events of these types to this source's address. Then close this.",
  events_unread:
    "Check the source's API key, which must be allowed to read events. This closes itself at the next reading, which takes up where the last one ended.",
  archived_source_heard:
    "Nothing is lost. If the account is still in use, unarchive the source. Otherwise remove its URL at the provider, and close this.",
  shadow_gap:
    "Look the order up in your app and at the provider. Fulfil or refund what was paid; for a payment that Quittance never heard of, reconcile its day. This closes itself when a payment, a refund or a later list explains it.",
  backup_failed: "Mend the cause, then use Back up now in Settings. This closes itself when a backup is made.",
  backup_missing:
    "Check that the backup folder outlives the server, that every worker has the same one, and that files are copied from it and not moved. Then close this.",
  tables_exposed:
    "If the host serves this schema over HTTP, look in its logs for reads and writes of these tables, and run the proof. Stop whatever made the grant, then close this.",
  source_quiet: "Check that the provider still sends to this source's address, and reconcile the quiet period.",
  source_rejecting: "Compare the source's secret with the provider's. Once it is correct, admit the rejected requests.",
  acknowledgements_lost:
    "Nothing is booked twice. Check the proxy in front of Quittance for timeouts, redirects and rewritten replies.",
  reconciliation_missed: "Open the source's reconciliations, fix what stopped the last run, and run it again.",
  reconciliation_waiting:
    "Open the reconciliation. If the records are the right ones, confirm it. Otherwise run it again, or discard it.",
  verification_failed:
    "Do not close the month. Look at the records that it names, and verify again once they are explained.",
  restored: "Reconcile the time since the backup was taken, then close this.",
};
